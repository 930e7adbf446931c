#include "mpi/shared_xml.h"

#include "dataset/coverage.h"
#include "mpi/consistency.h"
#include "mpi/schedule.h"
#include "write/text.h"
#include "xml/appended.h"
#include "xml/framing.h"

/* VTK inflates a block again for every slice that it takes from a piece, so a block is the fewest
 * slices that are worth compressing. A slice as long as this, as in a plane, is cut as usual. */
enum { LEAST_BLOCK = 4096, LONGEST_SLICE = 8 << 20 };

static void cut_into_slices(struct vtkp_document *document)
{
    const vtkp_dataset *dataset = document->dataset;
    for (int64_t i = document->field_count; i < document->contents.count; i++) {
        struct vtkp_entry *entry = &document->contents.entries[i];
        bool is_axis =
            entry->input.place == VTKP_GEOMETRY && dataset->kind->flags & VTKP_HAS_COORDINATES;
        int64_t size = vtkp_source_size(&entry->input.source);
        if (is_axis || size == 0)
            continue;
        int64_t slice =
            size / VTKP_MAX(dataset->dims[2] - (entry->input.place == VTKP_CELL_DATA), 1);
        if (slice <= LONGEST_SLICE)
            entry->input.block_size = slice * vtkp_divide_up(LEAST_BLOCK, slice);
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
                                    &document->contents, &document->contents.entries[i]);
    return VTKP_OK;
}

int vtkp_adapt_to_shared_xml(const struct vtkp_group *group, struct vtkp_document *document)
{
    const struct vtkp_settings *settings = &document->contents.settings;
    if (group->rank > 0)
        vtkp_drop_fields(document);
    if (document->dataset->kind->flags & VTKP_HAS_EXTENT) {
        VTKP_TRY(refuse_structured_strings(document));
        if (vtkp_is_compressed(settings) && settings->block_size == 0)
            cut_into_slices(document);
    }
    if (!vtkp_is_appended(settings))
        return VTKP_FAIL(&group->context->error, VTKP_ERROR_UNSUPPORTED,
                         "ranks can share a file only with encoding raw or base64");
    return VTKP_OK;
}

struct shared_xml {
    struct vtkp_shared_layout layout;
    struct vtkp_document *document;
    struct vtkp_xml joined; /* Rank 0 has the text and the marks of all ranks here. */
    int64_t own_start;      /* This rank's text starts there in the order of the ranks. */
    int64_t head_size;
    int64_t opener, opener_start, opener_size; /* That rank's piece moves to the front. */
};

/* VTK takes the first cells that it meets in each list to use the file's first points. So where
 * points come before them, a piece that has cells in every list in use moves to the front. */
static int choose_opening(const struct vtkp_group *group, const vtkp_dataset *piece,
                          int64_t *opener)
{
    const int lists = piece->kind->cell_lists;
    int64_t firsts[VTKP_MOST_CELL_LISTS + 1];
    for (int list = 0; list <= lists; list++) {
        int64_t count = list < lists ? vtkp_cells_in_list(piece, list) : vtkp_point_count(piece);
        firsts[list] = count > 0 ? group->rank : group->size;
    }
    VTKP_TRY(vtkp_allreduce(group, firsts, lists + 1, MPI_MIN));
    bool is_misread = false, has_all = true;
    for (int list = 0; list < lists; list++) {
        is_misread |= firsts[list] < group->size && firsts[list] > firsts[lists];
        has_all &= firsts[list] == group->size || vtkp_cells_in_list(piece, list) > 0;
    }
    *opener = !is_misread ? 0 : has_all ? group->rank : group->size;
    VTKP_TRY(vtkp_allreduce(group, opener, 1, MPI_MIN));
    if (*opener == group->size)
        return VTKP_FAIL(&group->context->error, VTKP_ERROR_UNSUPPORTED,
                         "VTK misreads a shared .vtp unless one piece has cells of every kind that "
                         "the others have; write a file per rank");
    return VTKP_OK;
}

static void move_opener(struct shared_xml *shared)
{
    struct vtkp_buffer *text = &shared->joined.text;
    size_t size = (size_t)shared->opener_size;
    uint8_t *spare = shared->opener > 0 ? vtkp_buffer_reserve(text, size) : NULL;
    if (!spare)
        return;
    uint8_t *front = text->bytes + shared->head_size;
    memcpy(spare, text->bytes + shared->opener_start, size);
    memmove(front + size, front, (size_t)(shared->opener_start - shared->head_size));
    memcpy(front, spare, size);
}

/* Returns where that move has taken a position of the text. */
static int64_t moved_position(const struct shared_xml *shared, int64_t position)
{
    if (shared->opener == 0 || position < shared->head_size ||
        position >= shared->opener_start + shared->opener_size)
        return position;
    return position < shared->opener_start ? position + shared->opener_size
                                           : position - shared->opener_start + shared->head_size;
}

static int print_own_text(struct shared_xml *shared)
{
    const struct vtkp_group *group = shared->layout.group;
    struct vtkp_document *document = shared->document;
    struct vtkp_buffer *extents = &shared->joined.text; /* It is free until the text is joined. */
    int64_t whole[6] = { 0, -1, 0, -1, 0, -1 }, is_new = document->needs_new_version;
    VTKP_TRY(vtkp_allreduce(group, &is_new, 1, MPI_MAX));
    document->needs_new_version = is_new != 0;
    if (document->dataset->kind->flags & VTKP_HAS_EXTENT)
        VTKP_TRY(vtkp_gather_extents(group, document->dataset, extents));
    for (size_t at = 0; at < extents->size; at += sizeof whole)
        vtkp_enclose(whole, (const void *)(extents->bytes + at));
    if (group->rank == 0)
        vtkp_print_head(document, whole);
    shared->head_size = (int64_t)document->xml.text.size;
    vtkp_print_piece(document);
    return vtkp_agree(group, vtkp_xml_status(&document->xml, group->call.error));
}

/* Gives the first rank all that comes before the arrays, so that the file system sees one write. */
static int join_text(struct shared_xml *shared)
{
    const struct vtkp_group *group = shared->layout.group;
    const struct vtkp_buffer *own = &shared->document->xml.text;
    VTKP_TRY(vtkp_gather(group, own->bytes, own->size, &shared->joined.text));
    for (int rank = 0; rank < group->size; rank++) {
        shared->own_start += rank < group->rank ? group->sizes[rank] : 0;
        shared->opener_start += rank < shared->opener ? group->sizes[rank] : 0;
    }
    shared->opener_size = group->sizes[shared->opener];
    if (group->rank == 0) {
        move_opener(shared);
        vtkp_print(&shared->joined.text, "  </%s>\n", shared->document->dataset->kind->name);
    }
    return VTKP_OK;
}

static int join_marks(struct shared_xml *shared)
{
    const struct vtkp_xml *own = &shared->document->xml, *joined = &shared->joined;
    vtkp_copy_offsets(&shared->document->contents, own);
    for (int64_t i = 0; i < vtkp_mark_count(own); i++)
        vtkp_mark_at(own, i)->position += shared->own_start;
    VTKP_TRY(vtkp_gather(shared->layout.group, own->marks.bytes, own->marks.size,
                         &shared->joined.marks));
    for (int64_t i = 0; i < vtkp_mark_count(joined); i++)
        vtkp_mark_at(joined, i)->position =
            moved_position(shared, vtkp_mark_at(joined, i)->position);
    return VTKP_OK;
}

/* The arrays go straight to the file, after as much text as rank 0 has. */
static int write_arrays(struct shared_xml *shared, int64_t text_size)
{
    struct vtkp_shared_layout *layout = &shared->layout;
    layout->start = text_size;
    VTKP_TRY(vtkp_broadcast(layout->group, &layout->start, sizeof layout->start));
    struct vtkp_framer framer = { &layout->contents->settings, &layout->sink,
                                  .header.allocator = layout->group->call.allocator };
    layout->format = vtkp_framing(&framer);
    int status = vtkp_place_entries(layout);
    vtkp_buffer_free(&framer.header);
    return status == VTKP_OK ? join_marks(shared) : status;
}

/* `around` receives the text before the arrays and the text after them. */
static int write_file(struct shared_xml *shared, struct vtkp_buffer *around)
{
    const struct vtkp_shared_layout *layout = &shared->layout;
    const struct vtkp_group *group = layout->group;
    struct vtkp_sink sink = { .waiting = around, .error = group->call.error };
    VTKP_TRY(choose_opening(group, shared->document->dataset, &shared->opener));
    VTKP_TRY(print_own_text(shared));
    VTKP_TRY(join_text(shared));
    VTKP_TRY(vtkp_agree(group, group->rank > 0 ? VTKP_OK
                                               : vtkp_begin_appended(&layout->contents->settings,
                                                                     &shared->joined, &sink)));
    VTKP_TRY(write_arrays(shared, vtkp_sink_position(&sink)));
    if (group->rank > 0)
        return VTKP_OK;
    VTKP_TRY(vtkp_end_appended(&shared->joined, &sink));
    VTKP_TRY(vtkp_sink_text(&sink, "</VTKFile>\n"));
    size_t before = (size_t)layout->start;
    VTKP_TRY(vtkp_shared_put(layout->file, around->bytes, before, 0));
    return vtkp_shared_put(layout->file, around->bytes + before, around->size - before,
                           layout->start + layout->size);
}

int vtkp_write_shared_xml(const struct vtkp_group *group, struct vtkp_document *document,
                          struct vtkp_shared_file *file, const char *path)
{
    struct shared_xml shared = { { group, &document->contents, .file = file },
                                 document,
                                 .joined = vtkp_empty_xml(group->call.allocator) };
    struct vtkp_buffer around = { .allocator = group->call.allocator };
    int status = vtkp_shared_begin(group, file, path);
    if (status == VTKP_OK)
        status = write_file(&shared, &around);
    vtkp_free_xml(&shared.joined);
    vtkp_buffer_free(&around);
    return vtkp_agree(group, vtkp_shared_close(file, status));
}
