#include "codec/delta/format.h"

#include <math.h>
#if VTKP_HAVE_LIBDEFLATE
#include <libdeflate.h>
#else
#include <zlib.h>
#endif

#include "codec/delta/delta.h"

enum { VERSION = 1, DIGIT_BITS = 7, MORE_DIGITS = 1 << DIGIT_BITS };

static const uint8_t signature[] = { 'V', 'P', 'D' };

void vtkp_put_number(struct vtkp_chunk_writer *writer, uint64_t number)
{
    if (vtkp_is_full(writer))
        return;
    for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
        *writer->next++ = (uint8_t)(number | MORE_DIGITS);
    *writer->next++ = (uint8_t)number;
}

void vtkp_put_signed(struct vtkp_chunk_writer *writer, int64_t number)
{
    vtkp_put_number(writer, (uint64_t)number << 1 ^ (uint64_t)(number >> 63));
}

bool vtkp_expect(struct vtkp_chunk_reader *reader, bool condition)
{
    if (!condition && reader->status == VTKP_OK)
        reader->status = VTKP_ERROR_DATA;
    return reader->status == VTKP_OK;
}

uint64_t vtkp_take_number(struct vtkp_chunk_reader *reader, uint64_t most)
{
    uint64_t number = 0;
    for (int shift = 0; vtkp_expect(reader, reader->next < reader->end); shift += DIGIT_BITS) {
        uint64_t byte = *reader->next++;
        /* The tenth byte has only one bit to give. */
        if (!vtkp_expect(reader, shift < 63 || byte <= 1))
            break;
        number |= byte % MORE_DIGITS << shift;
        if (byte < MORE_DIGITS)
            return vtkp_expect(reader, number <= most) ? number : 0;
    }
    return 0;
}

int64_t vtkp_take_signed(struct vtkp_chunk_reader *reader)
{
    uint64_t number = vtkp_take_number(reader, UINT64_MAX);
    return (int64_t)(number >> 1 ^ (0 - (number & 1)));
}

void vtkp_put_header(struct vtkp_chunk_writer *writer, const struct vtkp_chunk *chunk)
{
    for (size_t i = 0; i < sizeof signature; i++)
        vtkp_put_number(writer, signature[i]);
    vtkp_put_number(writer, VERSION);
    vtkp_put_number(writer, (uint64_t)chunk->type);
    vtkp_put_number(writer, (uint64_t)chunk->components);
    for (int axis = 0; axis < VTKP_CHUNK_AXES; axis++) {
        vtkp_put_number(writer, (uint64_t)chunk->lengths[axis]);
        vtkp_put_number(writer, (uint64_t)(chunk->padded[axis] - chunk->lengths[axis]));
    }
}

void vtkp_take_header(struct vtkp_chunk_reader *reader, struct vtkp_chunk *chunk)
{
    *chunk = (struct vtkp_chunk){ .fill = (double)NAN };
    for (size_t i = 0; i < sizeof signature; i++)
        vtkp_expect(reader, vtkp_take_number(reader, UINT64_MAX) == signature[i]);
    uint64_t version = vtkp_take_number(reader, UINT64_MAX);
    if (vtkp_expect(reader, version > 0) && version > VERSION)
        reader->status = VTKP_ERROR_UNSUPPORTED;
    chunk->type = (int)vtkp_take_number(reader, VTKP_FLOAT64);
    chunk->components = (int64_t)vtkp_take_number(reader, VTKP_DELTA_LARGEST_CHUNK);
    int64_t size = chunk->components * vtkp_type_size(chunk->type);
    for (int axis = 0; axis < VTKP_CHUNK_AXES; axis++) {
        if (!vtkp_expect(reader, size > 0 && size <= VTKP_DELTA_LARGEST_CHUNK))
            return;
        chunk->lengths[axis] = (int64_t)vtkp_take_number(reader, VTKP_DELTA_LARGEST_CHUNK);
        chunk->padded[axis] =
            chunk->lengths[axis] + (int64_t)vtkp_take_number(reader, VTKP_DELTA_LARGEST_CHUNK);
        size *= chunk->lengths[axis] > 0 ? chunk->padded[axis] : 0;
    }
    vtkp_expect(reader, size > 0 && size <= VTKP_DELTA_LARGEST_CHUNK);
}

uint32_t vtkp_chunk_checksum(const uint8_t *data, size_t size)
{
#if VTKP_HAVE_LIBDEFLATE
    return libdeflate_crc32(0, data, size);
#else
    return (uint32_t)crc32_z(0, data, size);
#endif
}
