/* libFuzzer target: no index crashes the scanner of a restart. Each step that it gives can be
 * copied into a new index, where both it and an XML parser find the same step again. */
#include <stdlib.h>
#include <vtkpress/vtkpress.h>

#include "series/index_format.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static const struct vtkp_allocator heap;

static void require(bool holds, const char *message)
{
    if (holds)
        return;
    (void)fprintf(stderr, "%s\n", message);
    abort();
}

/* Writes the steps up to the first error into `copy`, and returns the status. */
static int copy_index(const struct vtkp_index_format *format, const void *bytes, size_t size,
                      struct vtkp_buffer *copy, int64_t *steps)
{
    struct vtkp_error error = { 0 };
    struct vtkp_step_scanner scanner = { .file = fmemopen((void *)bytes, size, "rb"),
                                         .tag.allocator = &heap,
                                         .error = &error };
    require(scanner.file != NULL, "cannot open the input");
    struct vtkp_listed_step step;
    int status;
    vtkp_print(copy, "%s", format->header);
    for (*steps = 0; (status = format->next_step(&scanner, &step)) == VTKP_OK && step.text;
         ++*steps)
        vtkp_print(copy, "%s%s%s%s", *steps ? format->separator : "", format->step_start, step.text,
                   format->step_end);
    vtkp_print(copy, "%s", format->footer);
    require(status == VTKP_OK || (status == VTKP_ERROR_DATA && *error.message), error.message);
    (void)fclose(scanner.file);
    vtkp_buffer_free(&scanner.tag);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    static vtkp_context *context;
    if (!context)
        vtkp_context_create(&context);
    if (size == 0)
        return 0;
    struct vtkp_buffer first = { .allocator = &heap }, second = first;
    int64_t steps, steps_again;
    const bool is_json = input[0] == '{';
    const struct vtkp_index_format *format = vtkp_index_format_of(is_json ? "a.series" : "a.pvd");
    copy_index(format, input, size, &first, &steps);
    require(copy_index(format, first.bytes, first.size, &second, &steps_again) == VTKP_OK &&
                strcmp(vtkp_text_of(&first), vtkp_text_of(&second)) == 0,
            "a second restart changes the index");
    if (!is_json) {
        vtkp_reader *reader;
        require(vtkp_reader_open_memory(context, first.bytes, (int64_t)first.size, &reader) ==
                    VTKP_OK,
                vtkp_message(context));
        require(vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0) == steps, "the steps differ");
        vtkp_reader_close(reader);
    }
    vtkp_buffer_free(&first);
    vtkp_buffer_free(&second);
    return 0;
}
