/* vtkp_read_strings(): Fortran's strings have one length, and are padded with blanks. */
#include "read/catalog.h"

int vtkp_read_padded_strings(vtkp_reader *reader, int64_t array, char *strings, int64_t count,
                             int64_t length);

static int pad(const char *from, int64_t size, char *to, int64_t count, int64_t length,
               struct vtkp_error *error)
{
    int64_t found = 0;
    for (int64_t at = 0; at < size; found++) {
        int64_t own = (int64_t)strlen(from + at);
        if (own > length)
            return VTKP_REFUSE(
                error, "a string has %" PRId64 " bytes, but the destination's length is %" PRId64,
                own, length);
        if (found < count)
            memcpy(memset(to + found * length, ' ', (size_t)length), from + at, (size_t)own);
        at += own + 1;
    }
    return found == count
               ? VTKP_OK
               : VTKP_REFUSE(error, "it has %" PRId64 " strings, but the destination has %" PRId64,
                             found, count);
}

int vtkp_read_padded_strings(vtkp_reader *reader, int64_t array, char *strings, int64_t count,
                             int64_t length)
{
    if (!reader)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_error *error = &reader->context->error;
    VTKP_TRY(vtkp_check_item(reader, array));
    const struct vtkp_item *item = vtkp_item_at(reader, array);
    if (item->type != VTKP_STRING)
        return vtkp_blame_item(reader, item,
                               VTKP_REFUSE(error, "it holds numbers; use vtkp_read_array()"));
    void *bytes;
    int64_t size;
    VTKP_TRY(vtkp_read_all(reader, array, &bytes, &size));
    int status = pad(bytes, size, strings, count, length, error);
    vtkp_free(reader->context, bytes);
    return vtkp_blame_item(reader, item, status);
}
