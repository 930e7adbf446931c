/* The AppendedData element, and the offset attributes that point into it. */
#ifndef VTKP_BLOCK_APPENDED_H
#define VTKP_BLOCK_APPENDED_H

#include "block/queue.h"

/* Sets the offsets and returns true if they follow from the sizes alone. */
bool vtkp_predict_offsets(const struct vtkp_contents *contents);

/* offset="..." and then spaces, since meshio takes none within the quotes. Writes no NUL. */
void vtkp_spell_offset(const struct vtkp_entry *entry, uint8_t field[VTKP_OFFSET_ROOM]);

/* At each entry's mark. */
void vtkp_fill_in_offsets(const struct vtkp_contents *contents, const struct vtkp_buffer *xml);

int vtkp_write_appended(vtkp_context *context, const struct vtkp_contents *contents,
                        struct vtkp_sink *sink);

/* The same in steps: all up to the first array, and all after the last. */
int vtkp_begin_appended(const struct vtkp_settings *settings, struct vtkp_sink *sink);
#define VTKP_APPENDED_END "\n  </AppendedData>\n"

/* For the XML before the section, with a tag per line. */
void vtkp_pad_after_long_tags(struct vtkp_buffer *xml);

#endif
