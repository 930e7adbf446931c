#include "read/legacy/cells.h"

#include "read/legacy/numbers.h"
#include "read/legacy/polyhedra.h"
#include "read/legacy/stream.h"

/* Cell types are read in batches of this size, which is enough work for a few threads. */
enum { TYPES_AT_ONCE = 512 << 10 };

/* Declares the connectivity and the offsets. Both come from the one stream, so its bytes are
 * divided between them in proportion to their numbers of values. */
static int declare_from_stream(struct vtkp_parser *parser, int list,
                               const struct vtkp_cell_stream *stream)
{
    const struct vtkp_word_run *run = &stream->numbers.run;
    const int64_t ids = run->count - stream->cells,
                  middle = run->begin +
                           (run->end - run->begin) / VTKP_MAX(run->count, 1) * stream->cells;
    const struct vtkp_legacy_array models[] = {
        { { middle, run->end, ids, 0 }, VTKP_INT32, VTKP_AS_CELL_IDS, .cells = stream },
        { { run->begin, middle, stream->cells, 0 },
          ids > INT32_MAX ? VTKP_INT64 : VTKP_INT32,
          VTKP_AS_CELL_ENDS,
          .cells = stream },
    };
    for (int i = 0; i < 2; i++) {
        const struct vtkp_array_header header = { i == 0 ? "connectivity" : "offsets",
                                                  VTKP_CELL_LIST + list, models[i].type,
                                                  .components = 1 };
        struct vtkp_legacy_array *array;
        struct vtkp_declaration *declaration;
        VTKP_TRY(vtkp_add_legacy_array(parser, models[i], &array));
        VTKP_TRY(vtkp_declare_legacy_array(parser, &header, array, &declaration));
    }
    parser->piece.list_cells[list] = stream->cells;
    return VTKP_OK;
}

/* Takes cells in the layout before version 5. Many writers get one of the two stated counts wrong,
 * and VTK needs only one. So the numbers that follow decide, and one count must agree. */
static int take_stream(struct vtkp_parser *parser, int list, int64_t cells, int64_t size)
{
    struct vtkp_scanner *scanner = parser->scanner;
    const char *name = parser->file->kind->list_names[list];
    struct vtkp_cell_stream *stream = vtkp_arena_take(&parser->file->arena, sizeof *stream);
    if (!stream)
        return VTKP_OUT_OF_MEMORY(scanner->call->error);
    struct vtkp_legacy_array *numbers = &stream->numbers;
    numbers->type = VTKP_INT32;
    numbers->run.count = vtkp_is_ascii(parser) ? INT64_MAX : size;
    VTKP_TRY(vtkp_pass_values(parser, name, true, numbers));
    VTKP_TRY(vtkp_mark_cells(scanner->call, parser->file, stream));
    parser->file->parsed_size += numbers->run.count;
    if (stream->cells != cells && numbers->run.count != size)
        return VTKP_BAD_WORD(scanner,
                             "it states %" PRId64 " cells in %" PRId64 " numbers, but %" PRId64
                             " in %" PRId64 " follow",
                             cells, size, stream->cells, numbers->run.count);
    return declare_from_stream(parser, list, stream);
}

static int take_cell_array(struct vtkp_parser *parser, int list, const char *name, int64_t count)
{
    struct vtkp_array_header header = { name, VTKP_CELL_LIST + list, .tuples = count,
                                        .components = 1 };
    VTKP_TRY(vtkp_scan_type(parser, &header));
    if (!vtkp_is_integer_type(header.type))
        return vtkp_refuse_word(parser->scanner, "a type of integers");
    /* Like VTK, it gives cells in 32 or 64 bits, whatever the file has. */
    header.stored_type = header.stored_type ? header.stored_type : header.type;
    header.type = header.type == VTKP_INT32 ? VTKP_INT32 : VTKP_INT64;
    return vtkp_take_array(parser, &header);
}

/* The reader's offsets are the ends of the cells, so the leading 0 is dropped. */
static int drop_first_offset(struct vtkp_parser *parser, struct vtkp_legacy_array *offsets)
{
    struct vtkp_scanner *scanner = parser->scanner;
    struct vtkp_word_run *run = &offsets->run;
    int64_t position = run->begin + vtkp_type_size(offsets->type);
    if (vtkp_is_ascii(parser))
        VTKP_TRY(vtkp_find_word_in_run(scanner->index, scanner->input, &scanner->window, run, 1,
                                       &position, scanner->call->error));
    *run = (struct vtkp_word_run){ position, run->end, run->count - 1, run->first + 1 };
    return VTKP_OK;
}

static int take_offsets(struct vtkp_parser *parser, int list, int64_t count, int64_t ids)
{
    struct vtkp_scanner *scanner = parser->scanner;
    VTKP_TRY(take_cell_array(parser, list, "offsets", count));
    if (!vtkp_accept_word(scanner, "CONNECTIVITY")) {
        vtkp_scan_word(scanner);
        return vtkp_refuse_word(scanner, "CONNECTIVITY");
    }
    VTKP_TRY(take_cell_array(parser, list, "connectivity", ids));
    parser->piece.list_cells[list] = VTKP_MAX(count - 1, 0);
    if (count < 2)
        return VTKP_OK;
    struct vtkp_legacy_array *offsets =
        vtkp_legacy_array_of(parser, VTKP_CELL_LIST + list, "offsets");
    int64_t first, last;
    VTKP_TRY(vtkp_read_numbers(scanner->call, parser->file, offsets, (struct vtkp_interval){ 0, 1 },
                               VTKP_INT64, &first));
    VTKP_TRY(vtkp_read_numbers(scanner->call, parser->file, offsets,
                               (struct vtkp_interval){ count - 1, count }, VTKP_INT64, &last));
    scanner->word_begin = offsets->header;
    if (first != 0 || last < 0 || last > ids)
        return VTKP_BAD_WORD(
            scanner, "the offsets run from %" PRId64 " to %" PRId64 ", not from 0 to %" PRId64,
            first, last, ids);
    return drop_first_offset(parser, offsets);
}

int vtkp_take_cells(struct vtkp_parser *parser, int list)
{
    int64_t count, size;
    VTKP_TRY(vtkp_scan_count(parser->scanner, "the number of cells", &count));
    VTKP_TRY(vtkp_scan_count(parser->scanner, "the size of the list of cells", &size));
    return vtkp_accept_word(parser->scanner, "OFFSETS") ? take_offsets(parser, list, count, size)
                                                        : take_stream(parser, list, count, size);
}

int vtkp_take_cell_types(struct vtkp_parser *parser, int list)
{
    struct vtkp_array_header header = { "types", VTKP_CELL_LIST + list, VTKP_UINT8, VTKP_INT32,
                                        .components = 1 };
    VTKP_TRY(vtkp_scan_count(parser->scanner, "the number of cell types", &header.tuples));
    return vtkp_take_array(parser, &header);
}

static int find_polyhedra(struct vtkp_parser *parser, const struct vtkp_legacy_array *array,
                          int32_t *types, bool *has_polyhedra)
{
    const int64_t cells = parser->piece.list_cells[0];
    for (int64_t first = 0; first < cells; first += TYPES_AT_ONCE) {
        const int64_t count = VTKP_MIN(cells - first, TYPES_AT_ONCE);
        VTKP_TRY(vtkp_read_numbers(parser->scanner->call, parser->file, array,
                                   (struct vtkp_interval){ first, first + count }, VTKP_INT32,
                                   types));
        for (int64_t i = 0; i < count; i++) {
            if (types[i] < 0 || types[i] > UINT8_MAX)
                return VTKP_BAD_WORD(parser->scanner,
                                     "cell %" PRId64 " has the unknown type %" PRId32, first + i,
                                     types[i]);
            *has_polyhedra |= types[i] == VTKP_POLYHEDRON;
        }
    }
    parser->file->parsed_size += cells;
    return VTKP_OK;
}

int vtkp_finish_cells(struct vtkp_parser *parser)
{
    struct vtkp_scanner *scanner = parser->scanner;
    const struct vtkp_allocator *allocator = scanner->call->allocator;
    const struct vtkp_legacy_array *array = vtkp_legacy_array_of(parser, VTKP_CELL_LIST, "types");
    const int64_t cells = parser->piece.list_cells[0];
    if (cells == 0)
        return VTKP_OK;
    if (!array)
        return VTKP_BAD_WORD(scanner, "the file has CELLS, but ends without CELL_TYPES");
    scanner->word_begin = array->header;
    if (array->run.count != cells)
        return VTKP_BAD_WORD(scanner, "there are %" PRId64 " CELL_TYPES for %" PRId64 " cells",
                             array->run.count, cells);
    int32_t *types =
        vtkp_allocate(allocator, (size_t)VTKP_MIN(cells, TYPES_AT_ONCE) * sizeof *types);
    bool has_polyhedra = false;
    const int status = types ? find_polyhedra(parser, array, types, &has_polyhedra)
                             : VTKP_OUT_OF_MEMORY(scanner->call->error);
    vtkp_release(allocator, types);
    return status == VTKP_OK && has_polyhedra ? vtkp_unfold_polyhedra(parser) : status;
}
