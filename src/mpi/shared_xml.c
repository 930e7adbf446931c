#include "mpi/shared_xml.h"

#include "block/appended.h"
#include "dataset/coverage.h"
#include "mpi/accord.h"
#include "mpi/schedule.h"
#include "write/text.h"

/* VTK inflates a block again for every slice that it takes from a piece, so a block is the fewest
 * slices that are worth compressing. A slice as long as this, as in a plane, is cut as usual. */
enum { LEAST_BLOCK = 4096, LONGEST_SLICE = 8 << 20 };

static void cut_into_slices(struct vtkp_document *document)
{
    const vtkp_dataset *dataset = document->dataset;
    for (int64_t i = document->field_count; i < document->contents.count; i++) {
        struct vtkp_entry *entry = &document->contents.entries[i];
        bool is_axis = entry->place == VTKP_GEOMETRY && dataset->kind->flags & VTKP_HAS_COORDINATES;
        int64_t size = vtkp_source_size(&entry->source);
        if (is_axis || size == 0)
            continue;
        int64_t slice = size / VTKP_MAX(dataset->dims[2] - (entry->place == VTKP_CELL_DATA), 1);
        if (slice <= LONGEST_SLICE)
            entry->block_size = slice * vtkp_divide_up(LEAST_BLOCK, slice);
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
                                              "several pieces; write a file per rank"),
                                    &document->contents.entries[i], i);
    return VTKP_OK;
}

int vtkp_suit_shared_xml(const struct vtkp_team *team, struct vtkp_document *document)
{
    const struct vtkp_settings *settings = &document->contents.settings;
    if (team->rank > 0)
        vtkp_drop_fields(document);
    if (document->dataset->kind->flags & VTKP_HAS_EXTENT) {
        VTKP_TRY(refuse_structured_strings(document));
        if (vtkp_is_compressed(settings) && settings->block_size == 0)
            cut_into_slices(document);
    }
    if (!vtkp_is_appended(settings))
        return VTKP_FAIL(&team->context->error, VTKP_ERROR_UNSUPPORTED,
                         "ranks can share a file only with encoding raw or base64");
    return VTKP_OK;
}

/* Which piece comes first in the text. */
struct opening {
    int64_t rank;
    size_t position; /* after the head */
};

/* VTK takes the first cells that it meets in each list to use the file's first points. So where
 * points come before them, a piece that has cells in every list in use moves to the front. */
static int choose_opening(const struct vtkp_team *team, const vtkp_dataset *piece, int64_t *opener)
{
    const int lists = piece->kind->cell_lists;
    int64_t firsts[VTKP_MOST_CELL_LISTS + 1];
    for (int list = 0; list <= lists; list++) {
        int64_t count = list < lists ? vtkp_cells_in_list(piece, list) : vtkp_point_count(piece);
        firsts[list] = count > 0 ? team->rank : team->size;
    }
    VTKP_TRY(vtkp_combine(team, firsts, lists + 1, MPI_MIN));
    bool is_misread = false, has_all = true;
    for (int list = 0; list < lists; list++) {
        is_misread |= firsts[list] < team->size && firsts[list] > firsts[lists];
        has_all &= firsts[list] == team->size || vtkp_cells_in_list(piece, list) > 0;
    }
    *opener = !is_misread ? 0 : has_all ? team->rank : team->size;
    VTKP_TRY(vtkp_combine(team, opener, 1, MPI_MIN));
    if (*opener == team->size)
        return VTKP_FAIL(&team->context->error, VTKP_ERROR_UNSUPPORTED,
                         "VTK misreads a shared .vtp unless one piece has cells of every kind that "
                         "the others have; write a file per rank");
    return VTKP_OK;
}

/* For gathered text, whose sizes the team still has. */
static void move_to_front(const struct vtkp_team *team, struct opening opening,
                          struct vtkp_buffer *text)
{
    size_t start = 0, size = (size_t)team->sizes[opening.rank];
    for (int64_t rank = 0; rank < opening.rank; rank++)
        start += (size_t)team->sizes[rank];
    uint8_t *spare = opening.rank > 0 ? vtkp_buffer_room(text, size) : NULL;
    if (!spare)
        return;
    uint8_t *front = text->bytes + opening.position;
    memcpy(spare, text->bytes + start, size);
    memmove(front + size, front, start - opening.position);
    memcpy(front, spare, size);
}

static int print_own_part(const struct vtkp_team *team, struct vtkp_document *document,
                          struct opening *opening, struct vtkp_buffer *scratch)
{
    int64_t whole[6] = { 0, -1, 0, -1, 0, -1 }, is_new = document->needs_new_version;
    VTKP_TRY(vtkp_combine(team, &is_new, 1, MPI_MAX));
    document->needs_new_version = is_new != 0;
    VTKP_TRY(vtkp_gather_extents(team, document->dataset, scratch));
    for (size_t at = 0; at < scratch->size; at += sizeof whole)
        vtkp_enclose(whole, (const void *)(scratch->bytes + at));
    if (team->rank == 0)
        vtkp_print_head(document, whole);
    opening->position = document->xml.size;
    vtkp_print_piece(document);
    return vtkp_agree(team, vtkp_buffer_status(&document->xml, &team->context->error));
}

/* Gives the first rank all that comes before the arrays, so that the file system sees one write. */
static int join_text(const struct vtkp_team *team, const struct vtkp_document *document,
                     struct opening opening, struct vtkp_buffer *text)
{
    VTKP_TRY(vtkp_gather(team, document->xml.bytes, document->xml.size, text));
    struct vtkp_sink sink = { .waiting = text, .error = &team->context->error };
    if (team->rank > 0)
        return vtkp_agree(team, VTKP_OK);
    move_to_front(team, opening, text);
    vtkp_print(text, "  </%s>\n", document->dataset->kind->name);
    vtkp_pad_after_long_tags(text);
    return vtkp_agree(team, vtkp_begin_appended(&document->contents.settings, &sink));
}

static int write_file(struct vtkp_placing *placing, struct vtkp_buffer *text)
{
    static const char ending[] = VTKP_APPENDED_END "</VTKFile>\n";
    const struct vtkp_team *team = placing->team;
    struct vtkp_document *document = placing->document;
    struct opening opening;
    VTKP_TRY(choose_opening(team, document->dataset, &opening.rank));
    VTKP_TRY(print_own_part(team, document, &opening, text));
    VTKP_TRY(join_text(team, document, opening, text));
    placing->start = (int64_t)text->size;
    VTKP_TRY(vtkp_broadcast(team, &placing->start, sizeof placing->start));
    VTKP_TRY(vtkp_place_entries(placing));
    vtkp_fill_in_offsets(&document->contents, &document->xml);
    VTKP_TRY(join_text(team, document, opening, text));
    if (team->rank > 0)
        return VTKP_OK;
    VTKP_TRY(vtkp_shared_put(placing->file, text->bytes, text->size, 0));
    return vtkp_shared_put(placing->file, ending, strlen(ending), placing->start + placing->size);
}

int vtkp_write_shared_xml(const struct vtkp_team *team, struct vtkp_document *document,
                          struct vtkp_shared_file *file, const char *path)
{
    struct vtkp_buffer text = { .allocator = &team->context->allocator };
    int status = vtkp_shared_begin(team, file, path);
    if (status == VTKP_OK)
        status = write_file(&(struct vtkp_placing){ team, document, file, 0, 0 }, &text);
    vtkp_buffer_free(&text);
    return vtkp_agree(team, vtkp_shared_close(file, status));
}
