#include <errno.h>
#include <stdio.h>
#include <vtkpress/vtkpress.h>

static int last_error(void)
{
    return errno != 0 ? errno : -1;
}

int vtkp_stdio_write(void *file, const void *bytes, int64_t size)
{
    if (!file || size < 0 || (!bytes && size > 0))
        return EINVAL;
    errno = 0;
    return size == 0 || fwrite(bytes, 1, (size_t)size, file) == (size_t)size ? 0 : last_error();
}

int vtkp_stdio_write_at(void *file, const void *bytes, int64_t size, int64_t position)
{
    if (!file)
        return EINVAL;
    off_t end = ftello(file);
    if (end < 0 || fseeko(file, (off_t)position, SEEK_SET) != 0)
        return last_error();
    int result = vtkp_stdio_write(file, bytes, size);
    if (result != 0)
        return result;
    if (fflush(file) != 0)
        return last_error();
    /* A file opened for appending has put the bytes at its end, and is spoiled. */
    if (ftello(file) != position + size)
        return ESPIPE;
    return fseeko(file, end, SEEK_SET) == 0 ? 0 : last_error();
}
