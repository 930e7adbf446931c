#include "read/legacy/polyhedra.h"

#include <stdlib.h>

#include "read/legacy/numbers.h"

enum { IDS, ENDS, FACES, FACE_ENDS, ARRAYS };

/* Up to this many ids, which covers the usual cells, insertion sorts faster than qsort(). */
enum { MOST_INSERTED = 128 };

static const char *const names[ARRAYS] = { "connectivity", "offsets", "faces", "faceoffsets" };

static int compare_ids(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Sorts the ids and drops the repeated ones, as VTK does. Returns how many are left. */
static int64_t sort_unique(int64_t *ids, int64_t count)
{
    if (count > MOST_INSERTED)
        qsort(ids, (size_t)count, sizeof *ids, compare_ids);
    int64_t unique = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t id = ids[i];
        int64_t place = unique;
        while (place > 0 && ids[place - 1] > id)
            place--;
        if (place > 0 && ids[place - 1] == id)
            continue;
        memmove(ids + place + 1, ids + place, (size_t)(unique++ - place) * sizeof *ids);
        ids[place] = id;
    }
    return unique;
}

/* Copies the points of a polyhedron's faces. Returns their number, or -1 unless the faces fill the
 * cell exactly. */
static int64_t list_points(const int64_t *cell, int64_t size, int64_t *points)
{
    int64_t count = 0, at = 1;
    if (size == 0)
        return -1;
    for (int64_t face = 0; face < cell[0]; face++) {
        const int64_t corners = at < size ? cell[at++] : -1;
        if (corners < 0 || corners > size - at)
            return -1;
        memcpy(points + count, cell + at, (size_t)corners * sizeof *points);
        count += corners;
        at += corners;
    }
    return at == size && cell[0] >= 0 ? sort_unique(points, count) : -1;
}

/* Works in place. On entry, FACES has the file's connectivity, ENDS its offsets, and FACE_ENDS the
 * types of the cells. On return, all four arrays are as XML has them. */
static int unfold(struct vtkp_parser *parser, int64_t *const arrays[ARRAYS], int64_t counts[ARRAYS])
{
    const int64_t given = counts[FACES];
    counts[IDS] = counts[FACES] = 0;
    for (int64_t cell = 0, begin = 0; cell < counts[ENDS]; cell++) {
        const int64_t end = arrays[ENDS][cell];
        if (end < begin || end > given)
            return VTKP_BAD_WORD(parser->scanner, "cell %" PRId64 " has the wrong offset %" PRId64,
                                 cell, end);
        const int64_t *numbers = arrays[FACES] + begin;
        int64_t *points = arrays[IDS] + counts[IDS], size = end - begin;
        if (arrays[FACE_ENDS][cell] != VTKP_POLYHEDRON) {
            memcpy(points, numbers, (size_t)size * sizeof *points);
            arrays[FACE_ENDS][cell] = -1;
        } else if ((size = list_points(numbers, size, points)) >= 0) {
            memmove(arrays[FACES] + counts[FACES], numbers, (size_t)(end - begin) * sizeof *points);
            arrays[FACE_ENDS][cell] = counts[FACES] += end - begin;
        } else {
            return VTKP_BAD_WORD(parser->scanner,
                                 "cell %" PRId64 " is a polyhedron, but its %" PRId64
                                 " numbers are no list of faces",
                                 cell, end - begin);
        }
        arrays[ENDS][cell] = counts[IDS] += size;
        begin = end;
    }
    return VTKP_OK;
}

int vtkp_unfold_polyhedra(struct vtkp_parser *parser)
{
    const struct vtkp_call *call = parser->scanner->call;
    const struct vtkp_legacy_array *const sources[ARRAYS] = {
        vtkp_legacy_array_of(parser, VTKP_CELL_LIST, "connectivity"),
        vtkp_legacy_array_of(parser, VTKP_CELL_LIST, "offsets"),
        vtkp_legacy_array_of(parser, VTKP_CELL_LIST, "connectivity"),
        vtkp_legacy_array_of(parser, VTKP_CELL_LIST, "types")
    };
    int64_t *arrays[ARRAYS], counts[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) {
        counts[i] = sources[i] ? sources[i]->run.count : 0;
        arrays[i] = (uint64_t)counts[i] < SIZE_MAX / 2 / sizeof(int64_t)
                        ? vtkp_arena_take(&parser->file->arena, (size_t)counts[i] * sizeof(int64_t))
                        : NULL;
        if (!arrays[i])
            return VTKP_OUT_OF_MEMORY(call->error);
        if (i != IDS)
            VTKP_TRY(vtkp_read_numbers(call, parser->file, sources[i],
                                       (struct vtkp_interval){ 0, counts[i] }, VTKP_INT64,
                                       arrays[i]));
        parser->file->parsed_size += counts[i];
    }
    VTKP_TRY(unfold(parser, arrays, counts));
    for (int i = 0; i < ARRAYS; i++) {
        const struct vtkp_array_header header = { names[i], VTKP_CELL_LIST, VTKP_INT64,
                                                  .components = 1 };
        struct vtkp_legacy_array *array;
        struct vtkp_declaration *declaration;
        if (i <= ENDS) {
            array = vtkp_legacy_array_of(parser, VTKP_CELL_LIST, names[i]);
        } else {
            VTKP_TRY(
                vtkp_add_legacy_array(parser, (struct vtkp_legacy_array){ .type = 0 }, &array));
        }
        array->type = VTKP_INT64;
        array->encoding = VTKP_AS_DERIVED;
        array->run.count = counts[i];
        array->derived = arrays[i];
        VTKP_TRY(vtkp_declare_legacy_array(parser, &header, array, &declaration));
    }
    return VTKP_OK;
}
