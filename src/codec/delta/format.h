/* The constants and numbers of a chunk, as docs/delta-format.md has them. */
#ifndef VTKP_CODEC_DELTA_FORMAT_H
#define VTKP_CODEC_DELTA_FORMAT_H

#include "codec/chunk.h"

enum vtkp_chunk_method { VTKP_CHUNK_DEFLATED, VTKP_CHUNK_PREDICTED };
enum vtkp_component_kind { VTKP_COMPONENT_EXACT, VTKP_COMPONENT_QUANTISED };
enum vtkp_predictor_kind { VTKP_DIFFERENCES, VTKP_LINEAR, VTKP_CUBIC };

enum { VTKP_HIGHEST_ORDER = 2, VTKP_LEVEL_SHIFTS = 4, VTKP_CHECKSUM_SIZE = 4 };

/* A field is a box of signed words, one for each tuple, and this is how they are predicted. */
struct vtkp_predictor {
    enum vtkp_predictor_kind kind;
    int orders[VTKP_CHUNK_AXES];   /* Differences have one for each axis. */
    int shifts[VTKP_LEVEL_SHIFTS]; /* Interpolation has one for each level, finest first. */
    int64_t base;                  /* It predicts a word that has no neighbour to do so. */
};

/* Nothing more is written once `next` has passed `limit`, since the chunk will then be stored. */
struct vtkp_chunk_writer {
    uint8_t *next;
    const uint8_t *limit;
};

/* The first failure stays in `status`, and all later numbers read as 0. */
struct vtkp_chunk_reader {
    const uint8_t *next, *end;
    int status;
};

VTKP_INLINE bool vtkp_is_full(const struct vtkp_chunk_writer *writer)
{
    return writer->next > writer->limit;
}

void vtkp_put_number(struct vtkp_chunk_writer *writer, uint64_t number);
void vtkp_put_signed(struct vtkp_chunk_writer *writer, int64_t number);

/* A number above `most` is damage. */
uint64_t vtkp_take_number(struct vtkp_chunk_reader *reader, uint64_t most);
int64_t vtkp_take_signed(struct vtkp_chunk_reader *reader);

/* Records damage unless the condition holds. Returns whether the reader is still sound. */
bool vtkp_expect(struct vtkp_chunk_reader *reader, bool condition);

void vtkp_put_header(struct vtkp_chunk_writer *writer, const struct vtkp_chunk *chunk);
void vtkp_take_header(struct vtkp_chunk_reader *reader, struct vtkp_chunk *chunk);

uint32_t vtkp_chunk_checksum(const uint8_t *data, size_t size);

#endif
