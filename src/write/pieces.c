#include "write/pieces.h"

#include "write/text.h"

/* VTK inflates a block again for every slice that it takes from a piece, so a block is the fewest
 * slices that are worth compressing. A slice beyond the longest block is cut into equal parts, for
 * the threads and for readers of boxes. One as long as a whole plane is cut as usual. */
enum { LEAST_BLOCK = 4096, LONGEST_BLOCK = 256 << 10, LONGEST_SLICE = 8 << 20 };

void vtkp_cut_into_slices(struct vtkp_document *document)
{
    const vtkp_dataset *dataset = document->dataset;
    const struct vtkp_settings *settings = &document->contents.settings;
    if (!(dataset->kind->flags & VTKP_HAS_EXTENT) || !vtkp_is_compressed(settings) ||
        settings->block_size != 0)
        return;
    for (int64_t i = document->field_count; i < document->contents.count; i++) {
        struct vtkp_entry *entry = &document->contents.entries[i];
        bool is_axis =
            entry->input.place == VTKP_GEOMETRY && dataset->kind->flags & VTKP_HAS_COORDINATES;
        int64_t size = vtkp_source_size(&entry->input.source);
        if (is_axis || size == 0)
            continue;
        int64_t slice =
            size / VTKP_MAX(dataset->dims[2] - (entry->input.place == VTKP_CELL_DATA), 1);
        if (slice <= LONGEST_BLOCK)
            entry->input.block_size = slice * vtkp_divide_up(LEAST_BLOCK, slice);
        else if (slice <= LONGEST_SLICE)
            entry->input.block_size = vtkp_divide_up(slice, vtkp_divide_up(slice, LONGEST_BLOCK));
    }
}

static int refuse_structured_strings(const struct vtkp_document *document)
{
    struct vtkp_error *error = &document->context->error;
    for (int64_t i = document->field_count; i < document->contents.count; i++)
        if (document->arrays[i]->is_text)
            return vtkp_blame_entry(error,
                                    VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                                              "VTK crashes on strings in a structured file of "
                                              "several pieces; write a file per rank or piece"),
                                    &document->contents, &document->contents.entries[i]);
    return VTKP_OK;
}

int vtkp_adapt_to_pieces(struct vtkp_document *document, bool is_first)
{
    if (!is_first)
        vtkp_drop_fields(document);
    vtkp_cut_into_slices(document);
    return document->dataset->kind->flags & VTKP_HAS_EXTENT ? refuse_structured_strings(document)
                                                            : VTKP_OK;
}

static void lower(int64_t *least, int64_t value)
{
    *least = VTKP_MIN(*least, value);
}

struct vtkp_piece_summary vtkp_summarize_pieces(const struct vtkp_piece_run *run)
{
    const int64_t none = INT64_MAX;
    struct vtkp_piece_summary summary = {
        none, { none, none, none, none }, { none, none, none }, { none, none, none }, true
    };
    for (int64_t i = 0; i < run->count; i++) {
        const vtkp_dataset *piece = run->documents[i].dataset;
        lower(&summary.takes_old_version, !run->documents[i].needs_new_version);
        for (int list = 0; list < piece->kind->cell_lists; list++)
            if (vtkp_cells_in_list(piece, list) > 0)
                lower(&summary.first_with_cells[list], run->first_number + i);
        if (vtkp_point_count(piece) == 0)
            continue;
        lower(&summary.first_with_points, run->first_number + i);
        for (int axis = 0; axis < 3; axis++) {
            lower(&summary.lows[axis], piece->first[axis]);
            lower(&summary.negated_highs[axis], 1 - piece->first[axis] - piece->dims[axis]);
        }
    }
    return summary;
}

int64_t vtkp_offer_opener(const struct vtkp_piece_run *run,
                          const struct vtkp_piece_summary *summary)
{
    const int64_t *firsts = summary->first_with_cells;
    bool is_misread = false;
    for (int list = 0; list < VTKP_MOST_CELL_LISTS; list++)
        is_misread |= firsts[list] < INT64_MAX && firsts[list] > summary->first_with_points;
    for (int64_t i = 0; is_misread && i < run->count; i++) {
        bool has_all = true;
        for (int list = 0; list < VTKP_MOST_CELL_LISTS; list++)
            has_all &= firsts[list] == INT64_MAX ||
                       vtkp_cells_in_list(run->documents[i].dataset, list) > 0;
        if (has_all)
            return run->first_number + i;
    }
    return is_misread ? INT64_MAX : -1;
}

int vtkp_check_opener(int64_t opener, struct vtkp_error *error)
{
    if (opener == INT64_MAX)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "VTK misreads a .vtp of several pieces unless one has cells of every kind "
                         "that the others have; write a file per rank or piece");
    return VTKP_OK;
}

void vtkp_print_head_of_pieces(struct vtkp_xml *xml, const struct vtkp_document *first,
                               const struct vtkp_piece_summary *summary)
{
    int64_t whole[6] = { 0, -1, 0, -1, 0, -1 };
    for (size_t axis = 0; axis < 3 && summary->first_with_points < INT64_MAX; axis++) {
        whole[2 * axis] = summary->lows[axis];
        whole[2 * axis + 1] = -summary->negated_highs[axis];
    }
    vtkp_print_head(xml, first, whole, !summary->takes_old_version);
}

static void reverse(struct vtkp_entry *first, struct vtkp_entry *end)
{
    for (; end - first > 1; first++) {
        const struct vtkp_entry held = *first;
        *first = *--end;
        *end = held;
    }
}

int64_t vtkp_print_pieces(struct vtkp_xml *xml, const struct vtkp_piece_run *run, int64_t opener)
{
    const struct vtkp_document *documents = run->documents;
    opener -= run->first_number;
    opener = opener > 0 && opener < run->count ? opener : 0;
    const size_t start = xml->text.size;
    vtkp_print_piece(xml, &documents[opener]);
    const size_t opener_size = xml->text.size - start;
    for (int64_t i = 0; i < run->count; i++)
        if (i != opener)
            vtkp_print_piece(xml, &documents[i]);
    if (opener > 0) {
        struct vtkp_entry *first = documents->contents.entries + documents->field_count;
        struct vtkp_entry *middle = documents[opener].contents.entries;
        struct vtkp_entry *end = middle + documents[opener].contents.count;
        reverse(first, middle);
        reverse(middle, end);
        reverse(first, end);
    }
    return (int64_t)opener_size;
}
