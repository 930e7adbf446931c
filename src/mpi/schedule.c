/* The schedules without padding: for plain arrays, and the exact one. */
#include "mpi/schedule.h"

#include "block/estimate.h"
#include "mpi/predicted.h"

struct cursor {
    struct vtkp_shared_file *file;
    int64_t position;
    struct vtkp_error failure; /* A sink would know only an errno value. */
};

static int append(void *user, const void *bytes, int64_t size)
{
    struct cursor *cursor = user;
    cursor->position += size;
    if (vtkp_shared_put(cursor->file, bytes, (size_t)size, cursor->position - size) == VTKP_OK)
        return 0;
    cursor->failure = cursor->file->context->error;
    return -1;
}

static int place_plain(struct vtkp_shared_layout *layout)
{
    vtkp_context *context = layout->group->context;
    const struct vtkp_contents *contents = layout->contents;
    int64_t size = 0, before;
    for (int64_t i = 0; i < contents->count; i++)
        size += vtkp_known_size(&contents->settings, &contents->entries[i]);
    VTKP_TRY(vtkp_exclusive_scan(layout->group, size, &before, &layout->size));
    struct cursor cursor = { layout->file, .position = layout->start + before };
    layout->sink =
        vtkp_open_sink(&layout->group->call, (struct vtkp_target){ append, .user = &cursor }, 0);
    layout->format.arrays_ahead = 1;
    int status =
        vtkp_close_sink(&layout->sink, vtkp_run_schedule(layout, contents, layout->format));
    if (cursor.failure.status != VTKP_OK) {
        context->error = cursor.failure;
        status = cursor.failure.status;
    }
    for (int64_t i = 0; i < contents->count; i++)
        contents->entries[i].result.offset += before;
    return vtkp_agree(layout->group, status);
}

/* In each round, every rank places one array, or nothing, or says that it has failed. */
struct rounds {
    struct vtkp_shared_layout *layout;
    int64_t left; /* It counts the rounds to come, and becomes 0 once a rank has failed. */
    bool was_stopped;
};

static int run_round(struct rounds *rounds, int64_t size, int64_t *offset)
{
    struct vtkp_shared_layout *layout = rounds->layout;
    int64_t total;
    int status = vtkp_exclusive_scan(layout->group, size, offset, &total);
    rounds->left = status == VTKP_OK && total >= 0 ? rounds->left - 1 : 0;
    rounds->was_stopped = total < 0 && size >= 0;
    *offset += layout->size;
    layout->size += total;
    return rounds->was_stopped ? VTKP_ERROR_CANCELLED : status;
}

static int place_whole_array(void *state, struct vtkp_entry *entry, const struct vtkp_block *block)
{
    struct rounds *rounds = state;
    const struct vtkp_buffer *array;
    VTKP_TRY(vtkp_assemble(rounds->layout, entry, block, &array));
    if (!block->is_last)
        return VTKP_OK;
    VTKP_TRY(run_round(rounds, (int64_t)array->size, &entry->result.offset));
    return vtkp_shared_put(rounds->layout->file, array->bytes, array->size,
                           rounds->layout->start + entry->result.offset);
}

static int place_exact(struct vtkp_shared_layout *layout)
{
    struct rounds rounds = { layout, layout->contents->count, false };
    VTKP_TRY(vtkp_allreduce(layout->group, &rounds.left, 1, MPI_MAX));
    int status = vtkp_run_schedule(layout, layout->contents,
                                   (struct vtkp_consumer){ .block = place_whole_array,
                                                           .state = &rounds,
                                                           .arrays_ahead = VTKP_ARRAYS_AHEAD });
    for (int64_t offset; rounds.left > 0;) {
        int round_status = run_round(&rounds, status == VTKP_OK ? 0 : -1, &offset);
        status = status == VTKP_OK ? round_status : status;
    }
    return vtkp_agree(layout->group, rounds.was_stopped ? VTKP_OK : status);
}

int vtkp_place_entries(struct vtkp_shared_layout *layout)
{
    vtkp_context *context = layout->group->context;
    const struct vtkp_settings *settings = &layout->contents->settings;
    layout->size = 0;
    if (!vtkp_is_compressed(settings))
        return place_plain(layout);
    /* The unused bytes of a reservation would not be valid base64. */
    bool is_predicted =
        settings->form == VTKP_AS_BYTES &&
        vtkp_option(&context->options, VTKP_OPT_MPI_SCHEDULE) == VTKP_SCHEDULE_PREDICTED;
    return is_predicted ? vtkp_place_predicted(layout) : place_exact(layout);
}
