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
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

enum { LONGEST_PATH = 4096 };

/* Finds the file itself, and not a link that a package manager has put on the path. */
static bool find_own_file(char own[LONGEST_PATH])
{
#ifdef __APPLE__
    char started[LONGEST_PATH];
    uint32_t size = sizeof started;
    return _NSGetExecutablePath(started, &size) == 0 && realpath(started, own);
#else
    return readlink("/proc/self/exe", own, LONGEST_PATH - 1) > 0;
#endif
}

char **vtkp_start_program(char **argv)
{
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
    return argv;
}

void vtkp_become_sibling(const char *name, char **argv)
{
    char own[LONGEST_PATH] = "", sibling[2 * sizeof own];
    const char *path = find_own_file(own) ? own : argv[0];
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
