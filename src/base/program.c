#include "base/program.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/bits.h"

#ifdef _WIN32
#include <fcntl.h>
#include <windows.h>

char **vtkp_start_program(char **argv)
{
    (void)_setmode(STDIN_FILENO, _O_BINARY);
    (void)_setmode(STDOUT_FILENO, _O_BINARY);
    int count;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    argv = wide ? calloc((size_t)count + 1, sizeof *argv) : NULL;
    for (int i = 0; argv && i < count; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        argv[i] = malloc((size_t)size);
        if (!argv[i]) /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the program ends */
            return NULL;
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, argv[i], size, NULL, NULL);
    }
    return argv;
}

/* There the command links HDF5 itself. */
void vtkp_become_sibling(const char *name VTKP_UNUSED, char **argv VTKP_UNUSED)
{
}
#else
char **vtkp_start_program(char **argv)
{
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
    return argv;
}

void vtkp_become_sibling(const char *name, char **argv)
{
    char own[4096] = "", sibling[2 * sizeof own];
    const char *path = readlink("/proc/self/exe", own, sizeof own - 1) > 0 ? own : argv[0];
    const char *slash = strrchr(path, '/');
    (void)snprintf(sibling, sizeof sibling, "%.*s%s", slash ? (int)(slash - path) + 1 : 0, path,
                   name);
    execvp(sibling, argv);
}
#endif

bool vtkp_errors_go_to_terminal(void)
{
    return isatty(STDERR_FILENO);
}
