#include "library.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>

#define OWN_CALL(name) vtkp_##name,
const struct library this_library = { LIBRARY_CALLS(OWN_CALL) };

/* ISO C has no cast from dlsym's result to a function pointer, so the bytes are copied. */
static void find_call(void *handle, const char *name, void *call)
{
    void *address = dlsym(handle, name);
    if (!address)
        die("%s lacks %s", options.earlier, name);
    memcpy(call, &address, sizeof address);
}

/* This program exports no call of its own copy, so the loaded library calls only itself. */
const struct library *earlier_library(void)
{
    static struct library earlier;
    static void *handle;
    if (options.earlier && !handle) {
        handle = dlopen(options.earlier, RTLD_NOW | RTLD_LOCAL);
        if (!handle)
            die("%s", dlerror());
#define FIND_CALL(name) find_call(handle, "vtkp_" #name, &earlier.name);
        LIBRARY_CALLS(FIND_CALL)
    }
    return handle ? &earlier : NULL;
}

void check_in(const struct library *library, const vtkp_context *context, int status)
{
    if (status != VTKP_OK)
        die("%s", library->message(context));
}

vtkp_context *context_in(const struct library *library, const char *settings)
{
    char text[1024];
    (void)snprintf(text, sizeof text, "threads=%d %s", options.threads, options.settings);
    vtkp_context *context;
    if (library->context_create(&context) != VTKP_OK)
        die("out of memory");
    check_in(library, context, library->set_options(context, text));
    check_in(library, context, library->set_options(context, settings));
    return context;
}

vtkp_context *try_context(const struct library *library, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    vtkp_context *context = context_in(library, "");
    if (library->set_options(context, text) == VTKP_OK)
        return context;
    library->context_destroy(context);
    return NULL;
}

vtkp_dataset *image_in(const struct library *library, const vtkp_array *array, int64_t side)
{
    const int64_t cube[3] = { side, side, side },
                  line[3] = { array->extent[0] * array->extent[1], 1, 1 };
    vtkp_context *context = context_in(library, "");
    vtkp_dataset *image;
    check_in(library, context,
             library->image_create(context, side > 0 ? cube : line, NULL, NULL, &image));
    library->add_point_array(image, "values", array);
    library->context_destroy(context);
    return image;
}
