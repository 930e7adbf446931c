#include "mpi/shared_xml.h"

#include "mpi/schedule.h"
#include "write/pieces.h"
#include "write/text.h"
#include "xml/appended.h"
#include "xml/framing.h"

/* The number of a piece has its rank above these bits, which saves counting the pieces before. */
enum { PIECE_BITS = 32 };

struct shared_xml {
    struct vtkp_shared_layout layout;
    struct vtkp_piece_run run;
    struct vtkp_xml own;
    struct vtkp_xml joined; /* Rank 0 has the text and the marks of all ranks here. */
    int64_t own_start;      /* It is where this rank's text starts in the joined text. */
    int64_t head_size;
    /* `opener` is the rank whose first piece must be the first in the file. The others give where
     * that piece's text lies before it is moved to the front. */
    int64_t opener, opener_start, opener_size;
};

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
    struct vtkp_piece_summary summary = vtkp_summarize_pieces(&shared->run);
    VTKP_TRY(vtkp_allreduce(group, (int64_t *)&summary, sizeof summary / sizeof(int64_t), MPI_MIN));
    int64_t opener = vtkp_offer_opener(&shared->run, &summary);
    VTKP_TRY(vtkp_allreduce(group, &opener, 1, MPI_MIN));
    VTKP_TRY(vtkp_check_opener(opener, group->call.error));
    if (group->rank == 0)
        vtkp_print_head_of_pieces(&shared->own, shared->run.documents, &summary);
    shared->head_size = (int64_t)shared->own.text.size;
    const int64_t first_size = vtkp_print_pieces(&shared->own, &shared->run, opener);
    shared->opener = VTKP_MAX(opener, 0) >> PIECE_BITS;
    shared->opener_size = group->rank == shared->opener ? first_size : 0;
    if (shared->opener > 0)
        VTKP_TRY(vtkp_allreduce(group, &shared->opener_size, 1, MPI_MAX));
    return vtkp_agree(group, vtkp_xml_status(&shared->own, group->call.error));
}

/* Gives the first rank all that comes before the arrays, so that the file system sees one write. */
static int join_text(struct shared_xml *shared)
{
    const struct vtkp_group *group = shared->layout.group;
    const struct vtkp_buffer *own = &shared->own.text;
    VTKP_TRY(vtkp_gather(group, own->bytes, own->size, &shared->joined.text));
    for (int rank = 0; rank < group->size; rank++) {
        shared->own_start += rank < group->rank ? group->sizes[rank] : 0;
        shared->opener_start += rank < shared->opener ? group->sizes[rank] : 0;
    }
    if (group->rank == 0) {
        move_opener(shared);
        vtkp_print_tail(&shared->joined, shared->run.documents);
    }
    return VTKP_OK;
}

static int join_marks(struct shared_xml *shared)
{
    const struct vtkp_xml *own = &shared->own, *joined = &shared->joined;
    vtkp_copy_offsets(shared->layout.contents, own);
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

int vtkp_write_shared_xml(const struct vtkp_group *group, const struct vtkp_bundle *bundle,
                          int64_t first_leaf, int64_t leaf_count, struct vtkp_shared_file *file,
                          const char *path)
{
    const struct vtkp_contents contents = vtkp_contents_of_leaves(bundle, first_leaf, leaf_count);
    struct shared_xml shared = {
        { group, &contents, .file = file },
        { bundle->documents + first_leaf, leaf_count, (int64_t)group->rank << PIECE_BITS },
        vtkp_empty_xml(group->call.allocator),
        .joined = vtkp_empty_xml(group->call.allocator),
    };
    struct vtkp_buffer around = { .allocator = group->call.allocator };
    int status = vtkp_shared_begin(group, file, path);
    if (status == VTKP_OK)
        status = write_file(&shared, &around);
    vtkp_free_xml(&shared.own);
    vtkp_free_xml(&shared.joined);
    vtkp_buffer_free(&around);
    return vtkp_agree(group, vtkp_shared_close(file, status));
}
