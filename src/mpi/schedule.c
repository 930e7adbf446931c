/* The schedules without padding: for plain arrays, and the exact one. */
#include "mpi/schedule.h"

#include "block/frame.h"

enum { LARGEST_KEPT = 64 << 20 };

int vtkp_stream_for(const struct vtkp_placing *placing, const struct vtkp_contents *contents,
                    struct vtkp_listener listener, struct vtkp_sink *sink)
{
    vtkp_context *context = placing->team->context;
    if (!vtkp_option(&context->options, VTKP_OPT_MPI_OVERLAP) || placing->file->defers)
        listener.lead = 0;
    int status = vtkp_stream_entries(context, contents, &listener, sink);
    /* The context keeps the buffer of a whole array, as fresh pages would cost more than the copy.
     */
    return sink->waiting->capacity <= LARGEST_KEPT && !sink->target.write
               ? status
               : vtkp_close_sink(sink, status);
}

struct cursor {
    struct vtkp_shared_file *file;
    int64_t position;
    struct vtkp_error failure; /* a sink knows only errno values */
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

static int place_plain(struct vtkp_placing *placing)
{
    vtkp_context *context = placing->team->context;
    const struct vtkp_contents *contents = &placing->document->contents;
    int64_t size = 0, before;
    for (int64_t i = 0; i < contents->count; i++)
        size += vtkp_plain_length(&contents->settings, &contents->entries[i]);
    VTKP_TRY(vtkp_line_up(placing->team, size, &before, &placing->size));
    struct cursor cursor = { placing->file, .position = placing->start + before };
    struct vtkp_sink sink =
        vtkp_open_sink(context, (struct vtkp_target){ append, NULL, &cursor }, 0);
    int status = vtkp_stream_for(placing, contents, (struct vtkp_listener){ .lead = 1 }, &sink);
    if (cursor.failure.status != VTKP_OK) {
        context->error = cursor.failure;
        status = cursor.failure.status;
    }
    for (int64_t i = 0; i < contents->count; i++)
        contents->entries[i].offset += before;
    return vtkp_agree(placing->team, status);
}

/* In each round, every rank places one array, or nothing, or says that it has failed. */
struct rounds {
    struct vtkp_placing *placing;
    struct vtkp_sink sink;
    int64_t left; /* none once a rank has failed */
    bool was_stopped;
};

static int play_round(struct rounds *rounds, int64_t size, int64_t *offset)
{
    struct vtkp_placing *placing = rounds->placing;
    int64_t total;
    int status = vtkp_line_up(placing->team, size, offset, &total);
    rounds->left = status == VTKP_OK && total >= 0 ? rounds->left - 1 : 0;
    rounds->was_stopped = total < 0 && size >= 0;
    *offset += placing->size;
    placing->size += total;
    return rounds->was_stopped ? VTKP_ERROR_CANCELLED : status;
}

static int place_whole_array(void *state, struct vtkp_entry *entry, bool is_last)
{
    struct rounds *rounds = state;
    const struct vtkp_buffer *array = rounds->sink.waiting;
    if (!is_last)
        return VTKP_OK;
    VTKP_TRY(play_round(rounds, (int64_t)array->size, &entry->offset));
    VTKP_TRY(vtkp_shared_put(rounds->placing->file, array->bytes, array->size,
                             rounds->placing->start + entry->offset));
    vtkp_sink_drop(&rounds->sink);
    return VTKP_OK;
}

static int place_exact(struct vtkp_placing *placing)
{
    const struct vtkp_contents *contents = &placing->document->contents;
    struct rounds rounds = {
        placing, vtkp_open_sink(placing->team->context, (struct vtkp_target){ .write = NULL }, 0),
        contents->count, false
    };
    VTKP_TRY(vtkp_combine(placing->team, &rounds.left, 1, MPI_MAX));
    int status = vtkp_stream_for(
        placing, contents, (struct vtkp_listener){ place_whole_array, &rounds, VTKP_USUAL_LEAD },
        &rounds.sink);
    for (int64_t offset; rounds.left > 0;) {
        int played = play_round(&rounds, status == VTKP_OK ? 0 : -1, &offset);
        status = status == VTKP_OK ? played : status;
    }
    return vtkp_agree(placing->team, rounds.was_stopped ? VTKP_OK : status);
}

int vtkp_place_entries(struct vtkp_placing *placing)
{
    vtkp_context *context = placing->team->context;
    const struct vtkp_settings *settings = &placing->document->contents.settings;
    placing->size = 0;
    if (!vtkp_is_compressed(settings))
        return place_plain(placing);
    /* The gaps between slots would be no text. */
    bool is_predicted =
        settings->encoding == VTKP_ENCODING_RAW &&
        vtkp_option(&context->options, VTKP_OPT_MPI_SCHEDULE) == VTKP_SCHEDULE_PREDICTED;
    return is_predicted ? vtkp_place_predicted(placing) : place_exact(placing);
}
