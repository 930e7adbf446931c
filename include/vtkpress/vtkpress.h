/* vtkpress: writes compressed VTK files at the speed of uncompressed ones, reads them, and converts
 * them. This header is the core, which writes VTK XML and reads XML and legacy files. The other
 * headers add HDF5 and VTKHDF, MPI, and particles.
 *
 * Ownership. Strings are UTF-8. Strings, lists and a vtkp_array are copied, but not the memory that
 * a view describes. A function that makes an object stores it, or on failure NULL, and the caller
 * destroys or closes it. Those calls accept NULL, and may come in any order.
 *
 * Threads. Each part of this file says which objects a call "needs to itself", meaning that no
 * other thread may use them meanwhile. Nothing is global. Callbacks run on the calling thread, and
 * those of a background write on the background thread. Only the allocator's callbacks, and those
 * that fill a computed array, may run on any thread.
 *
 * Errors. An `int` result is a status, and vtkp_message() or vtkp_dataset_message() tells its
 * cause. Any such function can give VTKP_ERROR_ARGUMENT, also for a NULL handle, and
 * VTKP_ERROR_MEMORY. "Errors:" lists the others. An object stays usable after a failure.
 *
 * No name or number in this file ever changes. */
#ifndef VTKPRESS_VTKPRESS_H
#define VTKPRESS_VTKPRESS_H

#include <stddef.h>
#include <stdint.h>

#define VTKP_VERSION_MAJOR 1
#define VTKP_VERSION_MINOR 1
#define VTKP_VERSION_PATCH 0

#if defined(__GNUC__) && !defined(_WIN32)
#define VTKP_API __attribute__((visibility("default")))
#else
#define VTKP_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is linked, as a static "major.minor.patch". Thread-safe. */
VTKP_API const char *vtkp_version(void);

enum vtkp_status {
    VTKP_OK = 0,
    VTKP_ERROR_ARGUMENT = 1,    /* the call is wrong */
    VTKP_ERROR_MEMORY = 2,      /* an allocation failed */
    VTKP_ERROR_IO = 3,          /* the system or a sink reported a failure */
    VTKP_ERROR_UNSUPPORTED = 4, /* beyond this build, this processor or the format */
    VTKP_ERROR_DATA = 5,        /* a mesh, a block or a file is not valid, or a fill has failed */
    VTKP_ERROR_CANCELLED = 6    /* by the progress callback */
};

/* ---- Arrays ---------------------------------------------------------------------------------- */

enum vtkp_type {
    VTKP_INT8 = 1,
    VTKP_UINT8 = 2,
    VTKP_INT16 = 3,
    VTKP_UINT16 = 4,
    VTKP_INT32 = 5,
    VTKP_UINT32 = 6,
    VTKP_INT64 = 7,
    VTKP_UINT64 = 8,
    VTKP_FLOAT32 = 9,
    VTKP_FLOAT64 = 10,
    /* A reader may report these two, but a view cannot have them. */
    VTKP_STRING = 11,
    VTKP_BIT = 12
};

/* A view of the caller's memory. Tuples are written with i running fastest, and component c of
 * tuple (i, j, k) lies at
 *
 *     data + c * component_stride + i * stride[0] + j * stride[1] + k * stride[2]
 *
 * Strides are in bytes and may be negative or 0. Nothing has to be aligned. */
typedef struct vtkp_array {
    const void *data;
    const void *const *component_data; /* if not NULL, [c] replaces data + c * component_stride */
    int32_t type;
    int32_t components;
    int64_t extent[3];
    int64_t stride[3];
    int64_t component_stride;
    int64_t reserved[4]; /* must be 0, or as vtkp_computed() or vtkp_padded() has left it */
} vtkp_array;

/* The constructors are thread-safe, own nothing and never fail: wrong arguments give a view that is
 * refused where it is used. */

/* Tuples side by side. */
VTKP_API vtkp_array vtkp_packed(int type, const void *data, int64_t tuples, int components);

/* The nx * ny * nz scalars inside `ghosts` layers on all six sides. `data` is the padded box. */
VTKP_API vtkp_array vtkp_interior(int type, const void *data, int64_t nx, int64_t ny, int64_t nz,
                                  int64_t ghosts);

/* The nx * ny scalars of a plane, with ghosts on its four sides only. */
VTKP_API vtkp_array vtkp_interior_2d(int type, const void *data, int64_t nx, int64_t ny,
                                     int64_t ghosts);

/* Any part of a box of whole[0] * whole[1] * whole[2] packed tuples. `first` counts from 0. */
VTKP_API vtkp_array vtkp_box(int type, const void *data, const int64_t whole[3],
                             const int64_t first[3], const int64_t extent[3], int components);

/* One member of each struct in an array. `data` is that member of the first struct. */
VTKP_API vtkp_array vtkp_member(int type, const void *data, int64_t tuples, int components,
                                int64_t struct_size);

/* One packed array per component. The list of pointers must last until the view is added. */
VTKP_API vtkp_array vtkp_separate(int type, const void *const *component_data, int64_t tuples,
                                  int components);

/* Puts `tuples` packed tuples, from `first_tuple` on, into `values`, which is aligned for their
 * type. A call asks for at least one tuple and at most 1 MiB. Calls come from any thread, several
 * at once, and must not use the context or the dataset. A tuple may be asked for more than once,
 * and must then get the same values. A result other than 0 fails the write with VTKP_ERROR_DATA. */
typedef int (*vtkp_fill_fn)(void *user, int64_t first_tuple, int64_t tuples, void *values);

/* A view whose values `fill` makes as they are needed. One tuple may have at most 64 KiB. `user`
 * must stay valid for as long as the memory of any other view would have to. The members `data` and
 * the strides are unused, and the view cannot be the destination of a read. */
VTKP_API vtkp_array vtkp_computed(int type, vtkp_fill_fn fill, void *user, int64_t tuples,
                                  int components);

/* A copy of a view that is written with zeros added to each tuple, up to `components` components.
 * The members of the result still describe the memory, so its member `components` is unchanged. It
 * cannot be the destination of a read. */
VTKP_API vtkp_array vtkp_padded(const vtkp_array *array, int components);

/* ---- Contexts and options -------------------------------------------------------------------- */

/* Options, the last message, and scratch memory that is reused from write to write.
 * Threads: one at a time uses a context, together with its series, readers and sections. */
typedef struct vtkp_context vtkp_context;

/* Both must be thread-safe. Memory must be aligned like malloc's. */
typedef void *(*vtkp_allocate_fn)(void *user, size_t size);
typedef void (*vtkp_release_fn)(void *user, void *memory);

VTKP_API int vtkp_context_create(vtkp_context **context);

/* The hooks serve the context and all that is made from it, so they must outlive its datasets. */
VTKP_API int vtkp_context_create_with_allocator(vtkp_allocate_fn allocate, vtkp_release_fn release,
                                                void *user, vtkp_context **context);

/* Waits for background writes and returns their status. For its message, call vtkp_wait() first. */
VTKP_API int vtkp_context_destroy(vtkp_context *context);

/* The cause of the latest failure, or "". The context owns the text, until its next call. */
VTKP_API const char *vtkp_message(const vtkp_context *context);

/* The callback is told, block by block, how many bytes are done of a write, of an array that is
 * being read, or of a conversion. A result other than 0 cancels the work. The callback must not use
 * the context. NULL removes it, and until then `user` is borrowed. */
typedef int (*vtkp_progress_fn)(void *user, int64_t done, int64_t total);
VTKP_API int vtkp_set_progress(vtkp_context *context, vtkp_progress_fn progress, void *user);

/* Keys run from 1 without gaps. vtkp_option_info() and docs/options.md describe each. */
enum vtkp_option {
    VTKP_OPT_CODEC = 1,
    VTKP_OPT_LEVEL = 2,
    VTKP_OPT_THREADS = 3,
    VTKP_OPT_BLOCK_SIZE = 4,
    VTKP_OPT_MAX_MEMORY = 5,
    VTKP_OPT_CPU = 6,
    VTKP_OPT_ENCODING = 7,
    VTKP_OPT_HEADER_TYPE = 8,
    VTKP_OPT_SYNC = 9,
    VTKP_OPT_STORE = 10,      /* on a context or an array */
    VTKP_OPT_STATIC = 11,     /* on an array */
    VTKP_OPT_MIN_SAVING = 12, /* real */
    VTKP_OPT_SINK_SPEED = 13, /* real */
    VTKP_OPT_MODEL_THREADS = 14,
    /* These five are set on a context or an array. */
    VTKP_OPT_ABS_ERROR = 15, /* real */
    VTKP_OPT_REL_ERROR = 16, /* real */
    VTKP_OPT_KEEP_BITS = 17,
    VTKP_OPT_FILL_VALUE = 18, /* real */
    VTKP_OPT_PREDICT = 19,
    VTKP_OPT_MODE = 20,
    VTKP_OPT_BACKGROUND_THREADS = 21,
    VTKP_OPT_BACKGROUND_MEMORY = 22,
    VTKP_OPT_BACKGROUND_CPUS = 23, /* only as text */
    /* These five are for writes under MPI. */
    VTKP_OPT_MPI_FILES = 24,
    VTKP_OPT_MPI_SCHEDULE = 25,
    VTKP_OPT_MPI_EXTRA_SPACE = 26, /* real */
    VTKP_OPT_MPI_OVERLAP = 27,
    VTKP_OPT_MPI_REORDER = 28,
    /* These two are for vtkp_convert(). */
    VTKP_OPT_DRY_RUN = 29,
    VTKP_OPT_SKIP_UNREADABLE = 30,
    /* These three are for writing. */
    VTKP_OPT_EFFORT = 31,
    VTKP_OPT_SAME_TIME = 32,
    VTKP_OPT_CREATE_FOLDERS = 33,
    /* These three are for the solver's end of a stream. */
    VTKP_OPT_STREAM_QUEUE = 34,
    VTKP_OPT_STREAM_FULL = 35,
    VTKP_OPT_STREAM_COMPRESS = 36,
    /* These two are for messages between MPI ranks. */
    VTKP_OPT_LINK_SPEED = 37,      /* real */
    VTKP_OPT_LOCAL_LINK_SPEED = 38 /* real */
};

enum vtkp_codec {
    VTKP_CODEC_AUTO = 0, /* fast, or zlib when a level is set */
    VTKP_CODEC_NONE = 1,
    VTKP_CODEC_FAST = 2,
    VTKP_CODEC_ZLIB = 3,
    VTKP_CODEC_LIBDEFLATE = 4,
    VTKP_CODEC_LZ4 = 5,
    VTKP_CODEC_LZMA = 6,
    /* These two are for HDF5, where other programs need a plugin to read them. */
    VTKP_CODEC_DELTA = 7,
    VTKP_CODEC_ZFP = 8
};

/* How hard the codec `fast` works. */
enum vtkp_effort { VTKP_EFFORT_LEAST = 0, VTKP_EFFORT_USUAL = 1, VTKP_EFFORT_MOST = 2 };

enum vtkp_cpu {
    VTKP_CPU_AUTO = 0,
    VTKP_CPU_PORTABLE = 1,
    VTKP_CPU_AVX2 = 2,
    VTKP_CPU_AVX512 = 3,
    VTKP_CPU_NEON = 4
};

enum vtkp_encoding {
    VTKP_ENCODING_RAW = 0,    /* appended */
    VTKP_ENCODING_BASE64 = 1, /* appended */
    VTKP_ENCODING_INLINE = 2, /* base64 */
    VTKP_ENCODING_ASCII = 3
};

enum vtkp_header_type { VTKP_HEADER_UINT64 = 0, VTKP_HEADER_UINT32 = 1 };

enum vtkp_store { VTKP_STORE_NATIVE = 0, VTKP_STORE_FLOAT32 = 1 };

/* When a write returns. See vtkp_wait(). */
enum vtkp_mode {
    VTKP_MODE_SYNC = 0,   /* once the file is in place */
    VTKP_MODE_ASYNC = 1,  /* once the values are copied */
    VTKP_MODE_BORROW = 2, /* at once; the values must not change until vtkp_wait() */
    VTKP_MODE_HYBRID = 3  /* once the values are compressed */
};

/* What a series does with a step at the time of its latest one. */
enum vtkp_same_time { VTKP_SAME_TIME_REFUSE = 0, VTKP_SAME_TIME_REPLACE = 1 };

/* How ranks find their places in a shared file. */
enum vtkp_schedule { VTKP_SCHEDULE_EXACT = 0, VTKP_SCHEDULE_PREDICTED = 1 };

/* What a solver does with a step when the queue of its stream is full. */
enum vtkp_stream_full { VTKP_STREAM_FULL_WAIT = 0, VTKP_STREAM_FULL_DROP = 1 };

/* The side of a stream that rounds and compresses. */
enum vtkp_stream_compress { VTKP_STREAM_COMPRESS_CONSUMER = 0, VTKP_STREAM_COMPRESS_SOLVER = 1 };

/* A setter that fails changes nothing, and later writes do not report it, so check its status.
 * Errors: UNSUPPORTED, for a codec that is not built in or instructions that are not there. */
VTKP_API int vtkp_set_int(vtkp_context *context, int key, int64_t value);
VTKP_API int vtkp_get_int(vtkp_context *context, int key, int64_t *value);
VTKP_API int vtkp_set_real(vtkp_context *context, int key, double value);
VTKP_API int vtkp_get_real(vtkp_context *context, int key, double *value);

/* The same from text such as "codec=zlib level=6": all options are set, or on failure none. */
VTKP_API int vtkp_set_options(vtkp_context *context, const char *text);

enum vtkp_option_field {
    VTKP_OPTION_NAME = 0,    /* "codec" */
    VTKP_OPTION_VALUES = 1,  /* "auto|none|...", or a placeholder such as "N" */
    VTKP_OPTION_DEFAULT = 2, /* as text that vtkp_set_options() accepts */
    VTKP_OPTION_HELP = 3,
    VTKP_OPTION_SCOPE = 4 /* "context", "array" or "context, array" */
};

/* A static string, or NULL for an unknown key or field. Thread-safe. */
VTKP_API const char *vtkp_option_info(int key, int field);

/* ---- Datasets -------------------------------------------------------------------------------- */

/* A geometry and its named arrays. It borrows the memory of its views and reads it at each write,
 * so describe it once and write it at every step. It does not need the context that made it.
 *
 * A dataset keeps the first error of any call on it, and writing it then fails with that error.
 * So it is enough to check the write, also when the _create call has failed.
 *
 * Threads: a call that changes a dataset needs it to itself, and a _create call the context.
 * Several threads may write one dataset at once, through their own contexts, unless an array is
 * static. */
typedef struct vtkp_dataset vtkp_dataset;

/* `dims` counts points, 1 along an unused axis. NULL means origin 0, or spacing 1. */
VTKP_API int vtkp_image_create(vtkp_context *context, const int64_t dims[3], const double origin[3],
                               const double spacing[3], vtkp_dataset **dataset);

/* Borrows the coordinates along each axis. NULL means a single point at 0. */
VTKP_API int vtkp_rectilinear_create(vtkp_context *context, const vtkp_array *x,
                                     const vtkp_array *y, const vtkp_array *z,
                                     vtkp_dataset **dataset);

/* The next three borrow points of 1 to 3 components; the missing ones are written as 0. */
VTKP_API int vtkp_structured_create(vtkp_context *context, const int64_t dims[3],
                                    const vtkp_array *points, vtkp_dataset **dataset);
VTKP_API int vtkp_unstructured_create(vtkp_context *context, const vtkp_array *points,
                                      vtkp_dataset **dataset);
VTKP_API int vtkp_polydata_create(vtkp_context *context, const vtkp_array *points,
                                  vtkp_dataset **dataset);

/* Frees the copies that it owns, and leaves borrowed memory alone. */
VTKP_API void vtkp_dataset_destroy(vtkp_dataset *dataset);

/* The error that the dataset keeps, or "". The dataset owns the text. */
VTKP_API const char *vtkp_dataset_message(const vtkp_dataset *dataset);

/* Makes the dataset writable again. The calls that failed have changed nothing in it. */
VTKP_API void vtkp_dataset_clear_error(vtkp_dataset *dataset);

/* The index of the first point of an image, rectilinear or structured grid within a larger one.
 * An image's origin stays that of index 0. */
VTKP_API int vtkp_set_first_index(vtkp_dataset *dataset, const int64_t first[3]);

/* The matrix, row by row, that turns an image's axes into those of space. */
VTKP_API int vtkp_set_direction(vtkp_dataset *dataset, const double direction[9]);

/* The layers of ghost cells around a piece, which a parallel index declares. 0 unless it is set. */
VTKP_API int vtkp_set_ghost_layers(vtkp_dataset *dataset, int layers);

/* Written as the field array "TimeValue", which ParaView takes as the file's time. */
VTKP_API int vtkp_set_time(vtkp_dataset *dataset, double time);

/* ---- Cells ----------------------------------------------------------------------------------- */

/* These calls borrow their views' memory. Threads and errors are as for any call on a dataset. */

/* VTK's numbers, with VTK's order of nodes. */
enum vtkp_cell_type {
    VTKP_EMPTY_CELL = 0,
    VTKP_VERTEX = 1,
    VTKP_POLY_VERTEX = 2,
    VTKP_LINE = 3,
    VTKP_POLY_LINE = 4,
    VTKP_TRIANGLE = 5,
    VTKP_TRIANGLE_STRIP = 6,
    VTKP_POLYGON = 7,
    VTKP_PIXEL = 8,
    VTKP_QUAD = 9,
    VTKP_TETRA = 10,
    VTKP_VOXEL = 11,
    VTKP_HEXAHEDRON = 12,
    VTKP_WEDGE = 13,
    VTKP_PYRAMID = 14,
    VTKP_PENTAGONAL_PRISM = 15,
    VTKP_HEXAGONAL_PRISM = 16,
    VTKP_QUADRATIC_EDGE = 21,
    VTKP_QUADRATIC_TRIANGLE = 22,
    VTKP_QUADRATIC_QUAD = 23,
    VTKP_QUADRATIC_TETRA = 24,
    VTKP_QUADRATIC_HEXAHEDRON = 25,
    VTKP_QUADRATIC_WEDGE = 26,
    VTKP_QUADRATIC_PYRAMID = 27,
    VTKP_BIQUADRATIC_QUAD = 28,
    VTKP_TRIQUADRATIC_HEXAHEDRON = 29,
    VTKP_QUADRATIC_LINEAR_QUAD = 30,
    VTKP_QUADRATIC_LINEAR_WEDGE = 31,
    VTKP_BIQUADRATIC_QUADRATIC_WEDGE = 32,
    VTKP_BIQUADRATIC_QUADRATIC_HEXAHEDRON = 33,
    VTKP_BIQUADRATIC_TRIANGLE = 34,
    VTKP_CUBIC_LINE = 35,
    VTKP_QUADRATIC_POLYGON = 36,
    VTKP_TRIQUADRATIC_PYRAMID = 37,
    VTKP_CONVEX_POINT_SET = 41,
    VTKP_POLYHEDRON = 42,
    VTKP_LAGRANGE_CURVE = 68,
    VTKP_LAGRANGE_TRIANGLE = 69,
    VTKP_LAGRANGE_QUADRILATERAL = 70,
    VTKP_LAGRANGE_TETRAHEDRON = 71,
    VTKP_LAGRANGE_HEXAHEDRON = 72,
    VTKP_LAGRANGE_WEDGE = 73,
    VTKP_BEZIER_CURVE = 75,
    VTKP_BEZIER_TRIANGLE = 76,
    VTKP_BEZIER_QUADRILATERAL = 77,
    VTKP_BEZIER_TETRAHEDRON = 78,
    VTKP_BEZIER_HEXAHEDRON = 79,
    VTKP_BEZIER_WEDGE = 80
};

/* Sets the mixed cells of an unstructured grid, replacing any earlier cells and faces.
 *   types         one per cell, of any integer type
 *   connectivity  the point ids of all cells, 32 or 64 bits wide
 *   offsets       where each cell ends in `connectivity`, with or without a leading 0; or, if
 *                 first_id is 1, Fortran's row pointers, which start at 1. This call looks at the
 *                 first and the last to tell which, so they must be filled in.
 *   first_id      the id of the first point: 0 or 1
 * Each write checks the values, and names the first cell that is wrong. */
VTKP_API int vtkp_set_cells(vtkp_dataset *dataset, const vtkp_array *types,
                            const vtkp_array *connectivity, const vtkp_array *offsets,
                            int first_id);

/* The same for cells of one type. If `offsets` is NULL, each has as many nodes as its type fixes,
 * or else as `connectivity` has components. It replaces the cells. Replacing cells of another type
 * is refused, since it is usually a mistake for adding; clear them first with an empty
 * `connectivity`.
 *
 * PolyData has four lists, and the type picks the one to replace: vertices, lines, polygons (with
 * triangles and quads) or strips. Its cell arrays run through the lists in that order. */
VTKP_API int vtkp_set_cells_of_type(vtkp_dataset *dataset, int cell_type,
                                    const vtkp_array *connectivity, const vtkp_array *offsets,
                                    int first_id);

/* Makes each point a cell, so that ParaView draws a set of particles. */
VTKP_API int vtkp_set_vertex_cells(vtkp_dataset *dataset);

/* Sets the faces of the polyhedra; call it after setting the cells. `faces` holds, for each
 * polyhedron in turn, its number of faces, and then for each face its number of points and their
 * ids. The cell's connectivity lists each of its points once. */
VTKP_API int vtkp_set_faces(vtkp_dataset *dataset, const vtkp_array *faces);

/* ---- The arrays of a dataset ----------------------------------------------------------------- */

/* Threads and errors are as for any call on a dataset. */

/* These borrow the view's memory. Names are not empty, and unique among the arrays of their place.
 * On a grid, a view with as many axes as the grid must have the shape of its points or cells. */
VTKP_API int vtkp_add_point_array(vtkp_dataset *dataset, const char *name, const vtkp_array *array);
VTKP_API int vtkp_add_cell_array(vtkp_dataset *dataset, const char *name, const vtkp_array *array);
VTKP_API int vtkp_add_field_array(vtkp_dataset *dataset, const char *name, const vtkp_array *array);

enum vtkp_place {
    VTKP_POINT_DATA = 0,
    VTKP_CELL_DATA = 1,
    VTKP_FIELD_DATA = 2,
    VTKP_GEOMETRY = 3 /* its arrays are "points" and "cells", or "x", "y" and "z" */
};

/* Copies the strings. */
VTKP_API int vtkp_add_strings(vtkp_dataset *dataset, int place, const char *name,
                              const char *const *strings, int64_t count);

/* Borrows other memory for an array. It keeps its options, and the names of its components if their
 * number stays. The points of a mesh and field arrays may get any length; other arrays must fit the
 * geometry. For "cells", set the cells again instead. */
VTKP_API int vtkp_rebind_array(vtkp_dataset *dataset, int place, const char *name,
                               const vtkp_array *array);
VTKP_API int vtkp_remove_array(vtkp_dataset *dataset, int place, const char *name);

/* For the next four, a NULL name means every array that the place has now. */

/* Copies the values into the dataset, after which the caller's memory or callback is no longer
 * needed. Errors: DATA, from that callback. */
VTKP_API int vtkp_copy_array(vtkp_dataset *dataset, int place, const char *name);

/* These set options of an array. An error bound is refused unless the array holds floats. A static
 * array is compressed at its next write, and later writes reuse the bytes. If its values change
 * after all, rebind it or set the option again. */
VTKP_API int vtkp_set_array_int(vtkp_dataset *dataset, int place, const char *name, int key,
                                int64_t value);
VTKP_API int vtkp_set_array_real(vtkp_dataset *dataset, int place, const char *name, int key,
                                 double value);
VTKP_API int vtkp_set_array_options(vtkp_dataset *dataset, int place, const char *name,
                                    const char *text);

/* Components count from 0. */
VTKP_API int vtkp_set_component_name(vtkp_dataset *dataset, int place, const char *name,
                                     int component, const char *component_name);

enum vtkp_role {
    VTKP_ROLE_SCALARS = 0,
    VTKP_ROLE_VECTORS = 1,  /* 3 components */
    VTKP_ROLE_NORMALS = 2,  /* 3 */
    VTKP_ROLE_TANGENTS = 3, /* 3 */
    VTKP_ROLE_TENSORS = 4,  /* 9, or 6 if symmetric */
    VTKP_ROLE_TEXTURE_COORDINATES = 5,
    VTKP_ROLE_GLOBAL_IDS = 6,
    VTKP_ROLE_PEDIGREE_IDS = 7,
    VTKP_ROLE_RATIONAL_WEIGHTS = 8,    /* of the points of Bezier cells */
    VTKP_ROLE_HIGHER_ORDER_DEGREES = 9 /* 3 per Lagrange or Bezier cell */
};

/* Makes a point or cell array the one that fills a role. A NULL name leaves the role empty. */
VTKP_API int vtkp_set_role(vtkp_dataset *dataset, int place, const char *name, int role);

/* Ghosts are marked by a VTKP_UINT8 point or cell array named "vtkGhostType", with these bits. */
enum vtkp_ghost_flag {
    VTKP_DUPLICATE_POINT = 1,
    VTKP_HIDDEN_POINT = 2,
    VTKP_DUPLICATE_CELL = 1,
    VTKP_REFINED_CELL = 8,
    VTKP_HIDDEN_CELL = 32
};

/* ---- Composites ------------------------------------------------------------------------------ */

/* A composite is a dataset that holds others, its parts; see docs/composites.md. It can have a
 * time, but no arrays. Adding a part does not copy it: the composite holds a reference, so the
 * caller may destroy its own at once, or keep it to change the part between writes. If any part
 * keeps an error, writing the composite fails with it.
 *
 * Threads: a call that changes or destroys a composite also needs its parts to itself. */

/* One dataset in any number of pieces, which are of one kind and have the same arrays. Grids are
 * placed with vtkp_set_first_index(), and neighbours share their boundary points. */
VTKP_API int vtkp_pieces_create(vtkp_context *context, vtkp_dataset **dataset);
VTKP_API int vtkp_pieces_add(vtkp_dataset *pieces, vtkp_dataset *piece);

/* Named blocks, such as a fluid and its particles. A block is any dataset but AMR, and may be
 * pieces or another multiblock. Names are not empty, and unique within their multiblock. */
VTKP_API int vtkp_multiblock_create(vtkp_context *context, vtkp_dataset **dataset);
VTKP_API int vtkp_multiblock_add(vtkp_dataset *multiblock, const char *name, vtkp_dataset *block);

/* Levels of boxes that refine each other. `spacings` has three numbers for each level that the run
 * may use, the coarsest first. Each level's spacing is that of the level before, divided by a whole
 * number. A NULL origin means 0. */
VTKP_API int vtkp_amr_create(vtkp_context *context, const double origin[3], int levels,
                             const double *spacings, vtkp_dataset **dataset);

/* Adds a box to a level, counted from 0. A box is an image with its level's spacing. Its origin or
 * first index must put it on the level's points, and within the bounds of the level before. All
 * boxes have the same arrays, and in 2-D they are flat along the same axis. */
VTKP_API int vtkp_amr_add(vtkp_dataset *amr, int level, vtkp_dataset *box);

/* Empties a composite, so that it can be filled again after a regrid. */
VTKP_API int vtkp_remove_parts(vtkp_dataset *composite);

/* ---- Writing --------------------------------------------------------------------------------- */

/* Threads: each call needs its context to itself, and only reads the dataset.
 * Errors: the one that the dataset keeps; DATA, for a wrong cell, a bound that cannot be kept or a
 * fill that fails; UNSUPPORTED, beyond the format's limits; IO; CANCELLED. */

/* Writes VTK XML; for VTKHDF, see vtkp_hdf5_write(). The file appears whole or not at all, and
 * after a failure an older one is untouched. A device or a FIFO is written to directly, and a
 * symbolic link is followed.
 *
 * A multiblock goes to a .vtm, and AMR to a .vthb. Pieces go into one file, or to a .pvtu or the
 * like. An index such as flow.vtm has its files in the folder flow/. */
VTKP_API int vtkp_write(vtkp_context *context, const vtkp_dataset *dataset, const char *path);

/* Gives the file's bytes on return, whatever option `mode` says. The caller frees them with
 * vtkp_free(), through a context that has the same allocator. */
VTKP_API int vtkp_write_memory(vtkp_context *context, const vtkp_dataset *dataset, void **bytes,
                               int64_t *size);
VTKP_API void vtkp_free(vtkp_context *context, void *bytes);

/* A sink takes all of `size` bytes and returns 0, or else an errno value or -1. `write` appends.
 * `write_at` replaces bytes written earlier, and must not move the place where `write` goes on. */
typedef int (*vtkp_write_fn)(void *user, const void *bytes, int64_t size);
typedef int (*vtkp_write_at_fn)(void *user, const void *bytes, int64_t size, int64_t position);

/* Positions count from the first byte written. `write_at` may be NULL: the bytes are the same, but
 * compressed data is then held in memory until its offsets are known. `user` is borrowed until the
 * write has ended. */
VTKP_API int vtkp_write_callback(vtkp_context *context, const vtkp_dataset *dataset,
                                 vtkp_write_fn write, vtkp_write_at_fn write_at, void *user);

/* Sinks whose `user` is a FILE *, opened with "wb". They leave it open. */
VTKP_API int vtkp_stdio_write(void *file, const void *bytes, int64_t size);
VTKP_API int vtkp_stdio_write_at(void *file, const void *bytes, int64_t size, int64_t position);

/* Unless option `mode` is sync, vtkp_write(), vtkp_write_callback() and the steps of a series are
 * finished in order by another thread. The dataset and the options may change meanwhile.
 *
 * If such a write fails, the next of those calls returns its error and does nothing else. So does
 * this one, after it has waited for all of them. */
VTKP_API int vtkp_wait(vtkp_context *context);

/* Predicts the bytes that an array takes in a file, from about a twelfth of its values. A NULL name
 * means all arrays of the place. The file is XML, or VTKHDF if the codec is delta. The result is
 * the same for any number of threads. Errors: also UNSUPPORTED, for the codec zfp. */
VTKP_API int vtkp_estimate_size(vtkp_context *context, const vtkp_dataset *dataset, int place,
                                const char *name, int64_t *size);

/* ---- The report ------------------------------------------------------------------------------ */

/* The report tells what happened to each array of the latest file that was written or converted, or
 * of the latest message that was sent. The index is that of the array. A background write shows in
 * the report once it has ended and another write has been started, or vtkp_wait() has been called.
 *
 * The PLAN facts instead tell of the files of the latest vtkp_convert(), even if it failed, and
 * their index is that of the file. If the plan is empty, no file was touched. */
enum vtkp_report_fact {
    /* For vtkp_report_int() */
    VTKP_REPORT_ARRAYS = 1001, /* their number; the index is 0 */
    VTKP_REPORT_PLACE = 1002,
    VTKP_REPORT_RAW_BYTES = 1003,
    VTKP_REPORT_STORED_BYTES = 1004,
    VTKP_REPORT_BLOCKS = 1005,
    VTKP_REPORT_PLAIN_BLOCKS = 1006, /* those stored as they are */
    VTKP_REPORT_LEVEL = 1007,
    VTKP_REPORT_SLOT_BYTES = 1008, /* reserved under mpi-schedule=predicted; it may be exceeded */
    VTKP_REPORT_PLAN_FILES = 1009, /* their number; the index is 0 */
    /* For vtkp_report_real() */
    VTKP_REPORT_COMPRESS_SECONDS = 1100, /* summed over the threads, with gathering and rounding */
    VTKP_REPORT_WRITE_SECONDS = 1101,
    VTKP_REPORT_MAX_ERROR = 1102, /* the most this write may add; NaN for keep-bits */
    /* For vtkp_report_text() */
    VTKP_REPORT_NAME = 1200,
    VTKP_REPORT_CODEC = 1201,       /* as for option `codec`, or "stored" */
    VTKP_REPORT_FILE = 1202,        /* the index is 0 */
    VTKP_REPORT_PLAN_PATH = 1203,   /* absolute, and without symbolic links */
    VTKP_REPORT_PLAN_ACTION = 1204, /* "create", "replace" or "skip" */
    VTKP_REPORT_PLAN_NOTICE = 1205  /* what a user should be told about the file, if anything */
};

/* Without an answer, these give VTKP_NO_ANSWER, NaN or NULL. The context owns the text, until the
 * next write, wait or conversion. */
enum { VTKP_NO_ANSWER = INT32_MIN };
VTKP_API int64_t vtkp_report_int(const vtkp_context *context, int fact, int64_t index);
VTKP_API double vtkp_report_real(const vtkp_context *context, int fact, int64_t index);
VTKP_API const char *vtkp_report_text(const vtkp_context *context, int fact, int64_t index);

/* ---- Indexes over many files ----------------------------------------------------------------- */

/* Files are named relative to the folder of their index. Pieces and blocks need not exist yet.
 * Threads: each call needs its context to itself.
 * Errors: IO, and with a dataset those of writing it. */

/* Writes a .pvti, .pvtr, .pvts, .pvtu or .pvtp. `model` is any one of the pieces, even an empty
 * one: it gives the kind, the arrays, the time and the ghost layers. Structured kinds need
 * `extents`, the first and last point index along x, y and z of each piece; neighbours share their
 * boundary points. Errors: also DATA, for a gap, and UNSUPPORTED, for an image with a direction. */
VTKP_API int vtkp_write_piece_index(vtkp_context *context, const vtkp_dataset *model, int64_t count,
                                    const char *const *files, const int64_t *extents,
                                    const char *path);

/* Writes a .vtm from an outline. A block holds the deeper ones that follow it, and then has no
 * file; any other block without a file is empty. `depths` starts at 0. `names` or any one name,
 * `depths` (all 0) and `time` may be NULL. */
VTKP_API int vtkp_write_multiblock(vtkp_context *context, int64_t count, const char *const *files,
                                   const char *const *names, const int32_t *depths,
                                   const double *time, const char *path);

/* ---- Time series ----------------------------------------------------------------------------- */

/* A series has a .pvd as its index, or JSON for a path such as run.vtu.series. The index is valid
 * at every moment, and lists only whole files. A series uses its context for options and messages.
 * It has one writer: until it is closed or its process ends, creating or restarting it again fails
 * with IO. For a series in one VTKHDF file, see vtkp_hdf5_series_create().
 * Threads: each call needs the context of its series to itself.
 * Errors: IO, and with a dataset those of writing it. */
typedef struct vtkp_series vtkp_series;

/* Starts an empty series, replacing any index at `path`. */
VTKP_API int vtkp_series_create(vtkp_context *context, const char *path, vtkp_series **series);

/* Opens a series whose next step will be at `time`. The steps before that time are kept, so
 * INFINITY keeps all. The others leave the index, and new steps overwrite their files. Without an
 * index at `path`, it starts an empty one. Like creating, it removes what a killed writer of this
 * series has left unfinished. Errors: also DATA, for an index that it cannot understand; that is
 * left alone. */
VTKP_API int vtkp_series_restart(vtkp_context *context, const char *path, double time,
                                 vtkp_series **series);

/* Writes a step beside the index (run_000000.vti for run.pvd) and lists it. Times must rise, but
 * see option `same-time`. After a failure the series can go on; a step that failed in the
 * background has used up its time. The steps of run.pvd, run.series and run.vti.series have the
 * same names, so these must not write into one folder. */
VTKP_API int vtkp_series_write(vtkp_series *series, const vtkp_dataset *dataset, double time);

/* Lists a file that is already written, such as a .pvtu or a .vtm. Its name is relative to the
 * folder of the index. While background writes are pending, it is listed only once they have all
 * succeeded. */
VTKP_API int vtkp_series_add(vtkp_series *series, const char *file, double time);

/* Waits for background writes, trims the spare room from the index, and frees the series whatever
 * the status. Accepts NULL. */
VTKP_API int vtkp_series_close(vtkp_series *series);

/* ---- Reading --------------------------------------------------------------------------------- */

/* An open file: VTK XML, a legacy .vtk file, a .series, or after vtkp_hdf5_enable() VTKHDF. An
 * image, a grid or a mesh reads as one dataset; if it is in pieces or behind a parallel index, they
 * are joined as VTK joins them. A multiblock, AMR or a time series has parts to open instead. A
 * reader uses its context for options and messages.
 * Threads: each call, even a query, needs that context to itself.
 * Errors: IO; DATA, for a damaged file; UNSUPPORTED, beyond this build or the limits; CANCELLED. */
typedef struct vtkp_reader vtkp_reader;

/* Reads what describes the arrays, but keeps none of their values. For a parallel index, it does so
 * for all pieces too. The contents decide the format and the kind, and the extension does not. */
VTKP_API int vtkp_reader_open(vtkp_context *context, const char *path, vtkp_reader **reader);

/* Borrows the bytes until the reader and its parts are closed. */
VTKP_API int vtkp_reader_open_memory(vtkp_context *context, const void *bytes, int64_t size,
                                     vtkp_reader **reader);

/* Opens a dataset in memory as a reader. It tells and reads what a file of the dataset would hold,
 * but without any rounding or narrowing. Pieces are joined, and blocks and boxes are parts. A set
 * of pieces that has none is of no kind, and reads as a multiblock without parts. A box of AMR
 * keeps its own origin and first index.
 *
 * The reader holds a reference to the dataset, as a composite does. The dataset and the memory that
 * it borrows must not change until the reader is closed.
 * Threads: opening and closing also need the dataset to themselves. */
VTKP_API int vtkp_reader_open_dataset(vtkp_context *context, vtkp_dataset *dataset,
                                      vtkp_reader **reader);

/* Opens a part, which is a reader too: a piece of a dataset, a block, a box of AMR or a step. */
VTKP_API int vtkp_reader_open_part(vtkp_reader *reader, int64_t part, vtkp_reader **part_reader);
VTKP_API void vtkp_reader_close(vtkp_reader *reader);

/* For an ARRAY or PART fact, the index is that of the array or the part. For a fact of several
 * numbers, such as the extent, it picks one of them. Otherwise, and for the counts, it is 0. */
enum vtkp_query_fact {
    /* For vtkp_query_int() */
    VTKP_QUERY_ARRAY_COUNT = 101,
    VTKP_QUERY_PART_COUNT = 102,
    VTKP_QUERY_POINT_COUNT = 103,
    VTKP_QUERY_CELL_COUNT = 104,
    VTKP_QUERY_EXTENT = 105,     /* 6 numbers, of the structured kinds */
    VTKP_QUERY_PART_DEPTH = 106, /* in the outline of a .vtm, as for vtkp_write_multiblock() */
    VTKP_QUERY_ARRAY_PLACE = 200,
    VTKP_QUERY_ARRAY_TYPE = 201,
    VTKP_QUERY_ARRAY_COMPONENTS = 202,
    VTKP_QUERY_ARRAY_TUPLES = 203,
    VTKP_QUERY_ARRAY_ROLES = 204, /* one bit for each vtkp_role */
    VTKP_QUERY_ARRAY_STORED_BYTES = 205,
    VTKP_QUERY_ARRAY_BLOCKS = 206, /* 0 if it is not compressed */
    /* For vtkp_query_real() */
    VTKP_QUERY_ORIGIN = 300, /* These have 3, 3 and 9 numbers, of an image. */
    VTKP_QUERY_SPACING = 301,
    VTKP_QUERY_DIRECTION = 302,
    VTKP_QUERY_PART_TIME = 303,
    VTKP_QUERY_ARRAY_ERROR_BOUND = 304, /* the value of the option that the error mode names */
    VTKP_QUERY_ARRAY_MAX_ERROR = 305, /* what that means in the array's units; NaN for keep-bits */
    /* For vtkp_query_text() */
    VTKP_QUERY_KIND = 400,       /* "ImageData" and so on, "vtkMultiBlockDataSet" or "Collection" */
    VTKP_QUERY_COMPRESSOR = 401, /* "none", "zlib", "lz4", "lzma", "delta" or "other" */
    VTKP_QUERY_ARRAY_NAME = 402,
    VTKP_QUERY_PART_NAME = 403,
    VTKP_QUERY_PART_FILE = 404,
    VTKP_QUERY_ARRAY_ERROR_MODE = 405 /* "abs-error", "rel-error" or "keep-bits", if rounded */
};

/* On failure, or where the file does not say, these give VTKP_NO_ANSWER, NaN or NULL. The reader
 * owns the text. */
VTKP_API int64_t vtkp_query_int(vtkp_reader *reader, int fact, int64_t index);
VTKP_API double vtkp_query_real(vtkp_reader *reader, int fact, int64_t index);
VTKP_API const char *vtkp_query_text(vtkp_reader *reader, int fact, int64_t index);
VTKP_API const char *vtkp_query_component_name(vtkp_reader *reader, int64_t array, int component);

/* Gives the index of an array, or -1 if there is none. A read that is given that -1 fails with a
 * message that names the missing array.
 *
 * The geometry has "points", or "x", "y" and "z". The cells of an unstructured grid are
 * "connectivity", "offsets", "types" and "faces", in the form that vtkp_set_cells() and
 * vtkp_set_faces() take. Those of PolyData are "polys/connectivity" and the like. */
VTKP_API int64_t vtkp_find_array(vtkp_reader *reader, int place, const char *name);

/* Fills the memory that `destination` describes, which must be writable and take the whole array.
 * Any layout and numeric type will do, but an integer type must hold each value exactly. Bits
 * become 0 or 1. After a failure, the contents of the memory are undefined. */
VTKP_API int vtkp_read_array(vtkp_reader *reader, int64_t array, const vtkp_array *destination);

/* The same for as many tuples as the destination has, expanding only the blocks that hold them. */
VTKP_API int vtkp_read_range(vtkp_reader *reader, int64_t array, int64_t first_tuple,
                             const vtkp_array *destination);

/* The same for a box of a structured dataset, of `count` points along x, y and z. `first` is the
 * index of its first point, in the numbers of VTKP_QUERY_EXTENT, which need not start at 0. For
 * cell data both count cells, and a cell has the index of its lowest point. For the coordinates
 * "x", "y" or "z" of a rectilinear grid, it gives those of the box along that axis.
 * After small reads that lie close together, the reader keeps some expanded blocks. */
VTKP_API int vtkp_read_box(vtkp_reader *reader, int64_t array, const int64_t first[3],
                           const int64_t count[3], const vtkp_array *destination);

/* Gives a whole array packed, in its own type: bits as bytes, strings each followed by a NUL. It
 * checks the size against the file before it allocates. The caller frees the bytes with
 * vtkp_free(). */
VTKP_API int vtkp_read_all(vtkp_reader *reader, int64_t array, void **bytes, int64_t *size);

/* Reads a grid or a mesh with all its arrays into a new dataset that owns its memory. Of a
 * multiblock, AMR or a series, open a part first. Bits become UInt8. If the file states an error
 * bound for an array, later writes state it too, until the array is rebound. */
VTKP_API int vtkp_read_dataset(vtkp_reader *reader, vtkp_dataset **dataset);

/* ---- Converting ------------------------------------------------------------------------------ */

/* Writes a file again with the context's options, and keeps everything else in it; see
 * docs/converting.md. `in` is any file that a reader opens. The output is XML. After
 * vtkp_hdf5_enable(), it is VTKHDF if `out` ends in .vtkhdf, .hdf, .hdf5 or .h5.
 *
 * `out` may be `in`, unless that would change its format. For XML, the files that an index lists
 * are converted with it: in place, or else into a folder named after `out`. If `in` is a folder and
 * `out` a .pvd, a .series or VTKHDF, its numbered files become the steps.
 *
 * XML is written with at most one array in memory. For VTKHDF, a series takes one step's mesh and
 * one array, and anything else is read whole. There, the progress callback hears of each read and
 * each write in turn, and not of the whole. The report lists no arrays of such a series.
 *
 * A failure leaves an older output as it was. In place, it leaves each dataset with its pieces
 * either old or new. The report's PLAN facts list the files, and with option `dry-run` nothing else
 * is done.
 * Threads: the call needs its context to itself.
 * Errors: those of reading and of writing. */
VTKP_API int vtkp_convert(vtkp_context *context, const char *in, const char *out);

/* ---- Sections, for programs that write their own XML ----------------------------------------- */

/* The appended data of one file. It takes its context's options when it is created, and reports
 * through that context. Like a dataset, it keeps its first error.
 * Threads: each call needs that context to itself.
 * Errors: UNSUPPORTED; IO, from a sink; DATA, from a fill; CANCELLED.
 *
 * Add all arrays; they are numbered from 0. Then either call vtkp_section_compress() and print
 * each vtkp_section_offset(), or reserve room for each offset. Last, emit. */
typedef struct vtkp_section vtkp_section;

VTKP_API int vtkp_section_create(vtkp_context *context, vtkp_section **section);
VTKP_API void vtkp_section_destroy(vtkp_section *section);

/* The byte_order, header_type and compressor attributes of <VTKFile>. The section owns the text. */
VTKP_API const char *vtkp_section_attributes(const vtkp_section *section);

/* Borrows the view's memory until the section is compressed or emitted. `store` is a VTKP_STORE_
 * value; the context's does not apply, since the caller names the type. */
VTKP_API int vtkp_section_add(vtkp_section *section, const vtkp_array *array, int store);

/* Compresses all arrays, and holds the result until the section is destroyed. */
VTKP_API int vtkp_section_compress(vtkp_section *section);

/* The value of an array's offset attribute, or -1 on failure. */
VTKP_API int64_t vtkp_section_offset(vtkp_section *section, int64_t index);

enum { VTKP_OFFSET_ROOM = 28 };

/* Says that the file has VTKP_OFFSET_ROOM spaces at `position`, where emitting is to put the whole
 * attribute offset="...". This needs `write_at`, and holds no more than a few blocks. */
VTKP_API int vtkp_section_reserve(vtkp_section *section, int64_t index, int64_t position);

/* Writes the AppendedData element with its padding, leaving only </VTKFile> to the caller.
 * `position` is the length of the file so far; `write_at` gets positions in the file too. */
VTKP_API int vtkp_section_emit(vtkp_section *section, int64_t position, vtkp_write_fn write,
                               vtkp_write_at_fn write_at, void *user);

/* Writes the text of one DataArray with format="binary", without adding it to the section. The
 * view should have the values' real type, since plain bytes compress worse. */
VTKP_API int vtkp_section_emit_inline(vtkp_section *section, const vtkp_array *array, int store,
                                      vtkp_write_fn write, void *user);

/* ---- Single blocks --------------------------------------------------------------------------- */

/* These keep nothing. Threads: each call needs its context to itself. A size beyond the codec gives
 * VTKP_ERROR_ARGUMENT. Errors: UNSUPPORTED, for delta and zfp, which need the shape of a grid. */

/* How an array of `size` bytes is cut: all blocks but the last have `block_size` bytes. An empty
 * array is one block of size 0. */
VTKP_API int vtkp_plan_blocks(vtkp_context *context, int type, int64_t size, int64_t *block_size,
                              int64_t *block_count);

/* The room that vtkp_compress_block() needs for `size` bytes, or -1 on failure. */
VTKP_API int64_t vtkp_compress_bound(vtkp_context *context, int64_t size);

/* Compresses little-endian values with the context's codec, on the calling thread. */
VTKP_API int vtkp_compress_block(vtkp_context *context, int type, int components, const void *data,
                                 int64_t size, void *out, int64_t room, int64_t *out_size);

/* The reverse. The block must expand to exactly `out_size` bytes. Errors: also DATA. */
VTKP_API int vtkp_expand_block(vtkp_context *context, const void *data, int64_t size, void *out,
                               int64_t out_size);

#ifdef __cplusplus
}
#endif

#endif
