/* Paths: their parts, and what they lead to. */
#ifndef VTKP_IO_PATH_H
#define VTKP_IO_PATH_H

#include "base/buffer.h"
#include "base/words.h"
#include "io/system.h"

/* These are lists for vtkp_has_extension(). */
#define VTKP_SERIAL_EXTENSIONS "vti|vtr|vts|vtu|vtp"
#define VTKP_PIECE_INDEX_EXTENSIONS "pvti|pvtr|pvts|pvtu|pvtp"
#define VTKP_INDEX_EXTENSIONS VTKP_PIECE_INDEX_EXTENSIONS "|vtm|vthb"
#define VTKP_XML_EXTENSIONS VTKP_SERIAL_EXTENSIONS "|" VTKP_INDEX_EXTENSIONS
#define VTKP_SERIES_EXTENSIONS "pvd|series"
#define VTKP_HDF5_EXTENSIONS "vtkhdf|hdf|hdf5|h5"

bool vtkp_is_slash(char c);
bool vtkp_is_absolute(const char *path);

/* Returns the length of the path's folder with its last slash, or 0 if it has none. */
size_t vtkp_folder_length(const char *path);

/* `path` is relative to the folder of the file `from`, or absolute. Returns how many characters of
 * `from` must go before it. */
size_t vtkp_base_length(const char *from, const char *path);

/* Fills in and returns `folder`. For a path without one, that is ".". */
const char *vtkp_folder_of(const char *path, char folder[VTKP_LONGEST_PATH]);

/* Gives a path that still names the same file after the host changes its working folder. */
int vtkp_absolute_path(const char *path, struct vtkp_buffer *absolute, struct vtkp_error *error);

/* Fills an empty buffer with the path at which a file is written, after any symbolic links in its
 * last part. The file need not exist. */
int vtkp_follow_links(const char *path, struct vtkp_buffer *place, struct vtkp_error *error);

/* Fills an empty buffer with the absolute path that `path` leads to, without links or dots. The
 * file and its folders need not exist. */
int vtkp_real_path(const char *path, struct vtkp_buffer *real, struct vtkp_error *error);

struct vtkp_identity vtkp_identify(const char *path);
int vtkp_check_exists(const char *path, struct vtkp_error *error);

/* It is false for NULL. */
bool vtkp_is_folder(const char *path);

/* It is no error if the folder exists already. */
int vtkp_make_folder(const char *path, struct vtkp_error *error);

/* Returns the extension without its dot, or "" if there is none. */
VTKP_INLINE const char *vtkp_extension(const char *path)
{
    const char *dot = strrchr(path + vtkp_folder_length(path), '.');
    return dot ? dot + 1 : path + strlen(path);
}

/* `list` is like "vti|vtu". */
VTKP_INLINE bool vtkp_has_extension(const char *path, const char *list)
{
    const char *extension = vtkp_extension(path);
    return vtkp_find_word(list, extension, strlen(extension)) >= 0;
}

/* Returns what to add to a refusal of this extension: where to turn for VTKHDF, or else "". */
const char *vtkp_hint_at_hdf5(const char *path);

/* Both refuse a missing path, and one whose extension would make ParaView pick the wrong reader.
 * `prefix` is "p" for a parallel index, or else "". The second also names the path. */
int vtkp_check_extension(const char *path, const char *prefix, const char *extension,
                         struct vtkp_error *error);
int vtkp_check_path(const char *path, const char *prefix, const char *extension,
                    struct vtkp_error *error);

#endif
