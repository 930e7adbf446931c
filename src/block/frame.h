/* Writes the blocks of one array behind its header, which is filled in once their sizes are known.
 */
#ifndef VTKP_BLOCK_FRAME_H
#define VTKP_BLOCK_FRAME_H

#include "block/entry.h"
#include "io/sink.h"

struct vtkp_frame {
    const struct vtkp_settings *settings;
    struct vtkp_sink *sink;
    struct vtkp_buffer header, header_text;
    int64_t position; /* of the current array */
};

/* An uncompressed array's header, which in base64 is part of the same run as the data. */
struct vtkp_carry vtkp_plain_header(const struct vtkp_settings *settings,
                                    const struct vtkp_entry *entry);

/* Of a compressed array, before any base64. */
int64_t vtkp_header_size(const struct vtkp_settings *settings, const struct vtkp_plan *plan);

/* The length that an uncompressed, appended array will have. */
int64_t vtkp_plain_length(const struct vtkp_settings *settings, const struct vtkp_entry *entry);

/* Call it for each block in turn. Also fills the entry's kept bytes. */
int vtkp_frame_block(struct vtkp_frame *frame, const struct vtkp_entry *entry, int64_t block,
                     const struct vtkp_slot *slot);

#endif
