/* One array as a file stores it: where its blocks are, checked against the file. */
#ifndef VTKP_READ_STORED_H
#define VTKP_READ_STORED_H

#include "array/type.h"
#include "read/xml_file.h"

struct vtkp_stored {
    vtkp_context *context;
    int type;             /* as in the XML, so also VTKP_STRING or VTKP_BIT */
    int64_t size, values; /* expanded */
    int64_t length;       /* in the file */

    /* The file, or else `held`: text that had to be parsed or joined, or values made from others.
     */
    struct vtkp_input input;
    struct vtkp_buffer held;
    bool has_own_descriptor, is_base64, needs_swap;
    int64_t start,
        skip; /* where the data's bytes or base64 start, and the bytes before the values */

    const struct vtkp_codec_info *codec; /* NULL if it is not compressed */
    int64_t blocks, block_size;
    int64_t *block_starts; /* one more than blocks, in decoded bytes */
};

/* Strings and bits come as bytes. */
VTKP_INLINE int vtkp_unit_type(int type)
{
    return vtkp_is_type(type) ? type : VTKP_UINT8;
}

/* Reads the header; ascii is parsed whole. Close it whatever the status. */
int vtkp_open_stored(const struct vtkp_xml_file *file, const struct vtkp_node *array,
                     struct vtkp_stored *stored);
void vtkp_close_stored(struct vtkp_stored *stored);

/* Makes it an array of the values in `buffer`, which it takes over. */
int vtkp_replace_stored(struct vtkp_stored *stored, int type, struct vtkp_buffer *buffer);

/* The length in the file and the number of compressed blocks, without parsing ascii. */
int vtkp_measure_stored(const struct vtkp_xml_file *file, const struct vtkp_node *array,
                        int64_t *length, int64_t *blocks);

/* What fetching gives besides the results of vtkp_fetch_input(). */
enum { VTKP_NOT_BASE64 = -2 };
int vtkp_fetch_status(int result, struct vtkp_error *error);

/* The position in the input of a byte of the data, whose base64 may start a little earlier. */
VTKP_INLINE int64_t vtkp_stored_position(const struct vtkp_stored *stored, int64_t at)
{
    return stored->start + (stored->is_base64 ? (stored->skip + at) / 3 * 4 : stored->skip + at);
}

/* Decodes base64, but does not expand. Runs on many threads at once. */
int vtkp_fetch_stored(const struct vtkp_stored *stored, int64_t at, size_t size,
                      struct vtkp_buffer *scratch, const uint8_t **bytes);

#endif
