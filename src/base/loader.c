#define _GNU_SOURCE /* dladdr */
#include "base/loader.h"

#include <string.h>

#ifdef _WIN32
#include <windows.h>

vtkp_any_function vtkp_find_function(const void *address, const char *name)
{
    DWORD flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE library;
    if (!GetModuleHandleExA(flags, address, &library))
        return NULL;
    return (vtkp_any_function)GetProcAddress(library, name);
}
#else
#include <dlfcn.h>

vtkp_any_function vtkp_find_function(const void *address, const char *name)
{
    Dl_info home;
    void *library = dladdr(address, &home) ? dlopen(home.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return NULL;
    void *symbol = dlsym(library, name);
    dlclose(library);
    vtkp_any_function function;
    memcpy(&function, &symbol, sizeof function);
    return function;
}
#endif
