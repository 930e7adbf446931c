#include "read/legacy/words.h"

#include "parallel/tasks.h"

enum {
    /* A task takes about 50 microseconds, so that starting it costs little. */
    TASK_BYTES = 8 * VTKP_TEXT_WINDOW,
    /* The counts of so many bytes fit in a byte, which gives the vectoriser the most lanes. */
    LANE_BYTES = 128,
};

int vtkp_move_window(struct vtkp_text_window *window, const struct vtkp_input *input, int64_t begin,
                     int64_t end, struct vtkp_error *error)
{
    end = VTKP_MIN(end, begin + VTKP_TEXT_WINDOW);
    const int64_t start = begin - VTKP_LOOK_BACK, stop = end + VTKP_LONGEST_NUMBER;
    const int64_t from = VTKP_MAX(start, 0), to = VTKP_MAX(VTKP_MIN(stop, input->size), from);
    memset(window->bytes, ' ', (size_t)(from - start));
    memset(window->bytes + (to - start), ' ', (size_t)(stop - to) + VTKP_SCAN_PADDING);
    window->begin = window->end = begin;
    VTKP_TRY(vtkp_input_status(
        vtkp_read_input(input, from, (size_t)(to - from), window->bytes + (from - start)), error));
    window->end = end;
    return VTKP_OK;
}

/* Tells whether the character belongs neither to a decimal number nor to NaN. Each keyword and each
 * name of a type has one. */
VTKP_INLINE bool is_foreign(char c)
{
    return ((uint8_t)c > '9') & !vtkp_is_exponent_letter(c) & ((c | ' ') != 'n') &
           ((c | ' ') != 'a');
}

/* NaN and Inf are the only numbers that start with a letter. */
VTKP_INLINE bool may_begin_number(char c)
{
    return ((uint8_t)c <= '9') | ((c | ' ') == 'n') | ((c | ' ') == 'i');
}

/* Fortran prints an exponent that leaves no room for its letter as a sign and three digits. */
static bool is_bare_exponent(const char *sign)
{
    if (!vtkp_is_digit(sign[1]) || !vtkp_is_digit(sign[2]) || !vtkp_is_digit(sign[3]) ||
        !(vtkp_is_gap(sign[4]) || vtkp_is_sign(sign[4])))
        return false;
    int points = 0;
    for (const char *at = sign - 1; at >= sign - VTKP_LOOK_BACK; at--) {
        if (*at != '.' && !vtkp_is_digit(*at))
            return points == 1;
        points += *at == '.';
    }
    return false;
}

bool vtkp_splits_word(const char *at)
{
    if (vtkp_is_sign(*at))
        return !vtkp_is_exponent_letter(at[-1]) && !is_bare_exponent(at);
    return is_foreign(*at) && vtkp_is_digit(at[-1]);
}

VTKP_INLINE bool begins_word(const char *at)
{
    if (vtkp_is_gap(*at))
        return false;
    return vtkp_is_gap(at[-1]) || (!vtkp_is_digit(*at) && vtkp_splits_word(at));
}

/* The first loop has no branches, and is right unless it meets a keyword or a bare exponent. */
static struct vtkp_stretch count_stretch(const char *text)
{
    struct vtkp_stretch counts = { 0 };
    uint8_t doubts = 0;
    for (const char *at = text; at < text + VTKP_STRETCH; at += LANE_BYTES) {
        uint8_t words = 0, lines = 0;
        for (int i = 0; i < LANE_BYTES; i++) {
            const uint8_t follows_gap = vtkp_is_gap(at[i - 1]);
            const uint8_t ends_number =
                !(follows_gap | (uint8_t)vtkp_is_exponent_letter(at[i - 1]));
            const uint8_t is_joined = (uint8_t)vtkp_is_sign(at[i]) & ends_number;
            words = (uint8_t)(words + ((follows_gap & !vtkp_is_gap(at[i])) | is_joined));
            lines = (uint8_t)(lines + (at[i] == '\n'));
            /* The letters of exponents and of NaN's middle belong to numbers, but start none. */
            const uint8_t starts_badly = follows_gap & !may_begin_number(at[i]);
            doubts |= (uint8_t)(is_foreign(at[i]) | starts_badly |
                                (is_joined & (at[i + 2] != '.') & (at[i + 3] != '.')));
        }
        counts.words += words;
        counts.lines += lines;
    }
    counts.is_plain = !doubts;
    if (doubts) {
        counts.words = 0;
        for (int i = 0; i < VTKP_STRETCH; i++)
            counts.words += begins_word(text + i);
    }
    return counts;
}

struct counting {
    const struct vtkp_input *input;
    struct vtkp_stretch *stretches;
};

static int count_words(void *state, const struct vtkp_call *call, int64_t task)
{
    const struct counting *counting = state;
    const int64_t size = vtkp_divide_up(counting->input->size, VTKP_STRETCH) * VTKP_STRETCH;
    const int64_t end = VTKP_MIN((task + 1) * TASK_BYTES, size);
    struct vtkp_text_window window;
    window.begin = window.end = 0;
    for (int64_t position = task * TASK_BYTES; position < end; position += VTKP_STRETCH) {
        if (position >= window.end)
            VTKP_TRY(vtkp_move_window(&window, counting->input, position, end, call->error));
        counting->stretches[position / VTKP_STRETCH] =
            count_stretch(vtkp_text_at(&window, position));
    }
    return VTKP_OK;
}

int vtkp_index_words(const struct vtkp_call *call, struct vtkp_input_file *file,
                     struct vtkp_word_index *index)
{
    const int64_t count = vtkp_divide_up(file->input.size, VTKP_STRETCH) + 1;
    struct vtkp_stretch *stretches =
        (uint64_t)count < SIZE_MAX / 2 / sizeof *stretches
            ? vtkp_arena_take(&file->arena, (size_t)count * sizeof *stretches)
            : NULL;
    if (!stretches)
        return VTKP_OUT_OF_MEMORY(call->error);
    VTKP_TRY(vtkp_run_tasks(
        call,
        &(struct vtkp_tasks){ vtkp_divide_up(file->input.size, TASK_BYTES), INT32_MAX,
                              &(struct counting){ &file->input, stretches }, count_words, NULL }));
    for (int64_t i = 0, words = 0, lines = 0; i < count; i++) {
        const struct vtkp_stretch own = stretches[i];
        stretches[i] = (struct vtkp_stretch){ words, lines, own.is_plain };
        words += own.words;
        lines += own.lines;
    }
    index->stretches = stretches;
    return VTKP_OK;
}

/* Moves `position` past `left` words, to the start of the next. It stops short at a keyword, and at
 * the end of the stretch. */
static int pass_in_stretch(const struct vtkp_input *input, struct vtkp_text_window *window,
                           int64_t *position, int64_t *left, bool *has_stopped,
                           struct vtkp_error *error)
{
    const int64_t end = VTKP_MIN((*position / VTKP_STRETCH + 1) * VTKP_STRETCH, input->size);
    if (*position < window->begin || end > window->end)
        VTKP_TRY(vtkp_move_window(window, input, *position, end, error));
    const char *first = vtkp_text_at(window, *position), *at = first,
               *limit = vtkp_text_at(window, end);
    int64_t wanted = *left;
    for (; at < limit; at++) {
        if (!begins_word(at))
            continue;
        if (wanted == 0 || !may_begin_number(*at))
            break;
        wanted--;
    }
    *left = wanted;
    *has_stopped = at < limit;
    *position += at - first;
    return VTKP_OK;
}

int vtkp_pass_numbers(const struct vtkp_word_index *index, const struct vtkp_input *input,
                      struct vtkp_text_window *window, struct vtkp_word_run *run,
                      struct vtkp_error *error)
{
    int64_t position = run->begin, left = run->count;
    for (bool has_stopped = false; !has_stopped && position < input->size;) {
        const struct vtkp_stretch *stretch = index->stretches + position / VTKP_STRETCH;
        const int64_t words = stretch[1].words - stretch->words;
        const bool is_whole = position % VTKP_STRETCH == 0;
        if (is_whole)
            run->first = stretch->words - (run->count - left);
        if (is_whole && stretch->is_plain && words <= left) {
            left -= words;
            position += VTKP_STRETCH;
        } else {
            VTKP_TRY(pass_in_stretch(input, window, &position, &left, &has_stopped, error));
        }
    }
    run->end = VTKP_MIN(position, input->size);
    run->count -= left;
    return VTKP_OK;
}

int vtkp_find_word_in_run(const struct vtkp_word_index *index, const struct vtkp_input *input,
                          struct vtkp_text_window *window, const struct vtkp_word_run *run,
                          int64_t number, int64_t *position, struct vtkp_error *error)
{
    int64_t low = run->begin / VTKP_STRETCH;
    for (int64_t high = (run->end - 1) / VTKP_STRETCH; low < high;) {
        const int64_t middle = high - (high - low) / 2;
        if (index->stretches[middle].words <= run->first + number)
            low = middle;
        else
            high = middle - 1;
    }
    *position = VTKP_MAX(run->begin, low * VTKP_STRETCH);
    int64_t left = number;
    if (*position > run->begin)
        left += run->first - index->stretches[low].words;
    bool has_stopped;
    VTKP_TRY(pass_in_stretch(input, window, position, &left, &has_stopped, error));
    /* Only a word that is no number, or a change to the file, can stop the search short. */
    if (has_stopped && left == 0)
        return VTKP_OK;
    return vtkp_blame_position(
        index, input, *position,
        VTKP_FAIL(error, VTKP_ERROR_DATA, "there is something other than a number"), error);
}

int vtkp_blame_position(const struct vtkp_word_index *index, const struct vtkp_input *input,
                        int64_t position, int status, struct vtkp_error *error)
{
    if (status != VTKP_ERROR_DATA && status != VTKP_ERROR_UNSUPPORTED)
        return status;
    char text[VTKP_STRETCH];
    const size_t size = (size_t)(position % VTKP_STRETCH);
    if (!index->stretches ||
        index->stretches[vtkp_divide_up(input->size, VTKP_STRETCH)].lines == 0 ||
        vtkp_read_input(input, position - (int64_t)size, size, text) != 0)
        return vtkp_blame(error, status, "byte %" PRId64, position);
    int64_t line = 1 + index->stretches[position / VTKP_STRETCH].lines;
    for (size_t i = 0; i < size; i++)
        line += text[i] == '\n';
    return vtkp_blame(error, status, "line %" PRId64, line);
}
