#include "read/series/file.h"

#include "read/series/json.h"

/* This is the limit on the elements of a .pvd too. */
enum { MOST_STEPS = 4000000 };

static bool is_key(const struct vtkp_json *json, const char *key)
{
    return strcmp(vtkp_text_of(&json->string), key) == 0;
}

static int take_path(struct vtkp_json *json, struct vtkp_input_file *file, struct vtkp_part *step)
{
    VTKP_TRY(vtkp_json_string(json));
    step->path = vtkp_arena_string(&file->arena, vtkp_text_of(&json->string));
    return step->path ? VTKP_OK : VTKP_OUT_OF_MEMORY(json->error);
}

static int take_members(struct vtkp_json *json, struct vtkp_input_file *file,
                        struct vtkp_part *step)
{
    for (int64_t count = 0;;) {
        VTKP_TRY(vtkp_json_next(json, '{', &count));
        if (count < 0)
            return VTKP_OK;
        VTKP_TRY(is_key(json, "name")   ? take_path(json, file, step)
                 : is_key(json, "time") ? vtkp_json_number(json, &step->time)
                                        : vtkp_json_pass(json));
    }
}

/* An entry may be a bare name. One that states no time gets its position in the list as its
 * time. */
static int take_steps(struct vtkp_json *json, struct vtkp_input_file *file)
{
    file->parts.size = 0;
    for (int64_t count = 0;; file->elements++) {
        VTKP_TRY(vtkp_json_next(json, '[', &count));
        if (count < 0)
            return vtkp_buffer_status(&file->parts, json->error);
        if (file->elements == MOST_STEPS)
            return VTKP_FAIL(json->error, VTKP_ERROR_UNSUPPORTED, "it has over %d steps",
                             MOST_STEPS);
        struct vtkp_part step = { .time = (double)(count - 1) };
        const bool is_bare = vtkp_json_peek(json) == '"';
        const char *start = json->at;
        VTKP_TRY(is_bare ? take_path(json, file, &step) : take_members(json, file, &step));
        if (!step.path || !*step.path) {
            json->at = start;
            return vtkp_json_expected(json, "a step with a \"name\"");
        }
        vtkp_append(&file->parts, &step, sizeof step);
    }
}

static int take_series(struct vtkp_json *json, struct vtkp_input_file *file)
{
    bool has_files = false;
    for (int64_t count = 0;;) {
        VTKP_TRY(vtkp_json_next(json, '{', &count));
        if (count < 0)
            break;
        has_files |= is_key(json, "files");
        VTKP_TRY(is_key(json, "files") ? take_steps(json, file) : vtkp_json_pass(json));
    }
    /* Like ParaView, it ignores what follows the object. */
    return has_files ? VTKP_OK
                     : VTKP_FAIL(json->error, VTKP_ERROR_DATA,
                                 "not a .series; its JSON lacks the list \"files\"");
}

static int describe(const struct vtkp_call *call, struct vtkp_input_file *file)
{
    const size_t size = (size_t)file->input.size;
    char *text =
        (uint64_t)file->input.size < SIZE_MAX ? vtkp_allocate(call->allocator, size + 1) : NULL;
    if (!text)
        return VTKP_OUT_OF_MEMORY(call->error);
    file->form = VTKP_COLLECTION;
    file->type_name = "Collection";
    file->compressor = vtkp_codec_none.name;
    file->parsed_size = file->input.size;
    text[size] = '\0';
    struct vtkp_json json = { text, text, text + size, .string.allocator = call->allocator,
                              .error = call->error };
    int status = vtkp_input_status(vtkp_read_input(&file->input, 0, size, text), call->error);
    if (status == VTKP_OK) {
        json.at += strcspn(text, "{"); /* A byte-order mark may come first. */
        status = take_series(&json, file);
    }
    vtkp_buffer_free(&json.string);
    vtkp_release(call->allocator, text);
    return status;
}

static int visit_no_arrays(const struct vtkp_input_file *file VTKP_UNUSED,
                           int (*visit)(void *state, const void *handle) VTKP_UNUSED,
                           void *state VTKP_UNUSED)
{
    return VTKP_OK;
}

const struct vtkp_backend vtkp_series_backend = { .signature = "{",
                                                  .describe = describe,
                                                  .visit_arrays = visit_no_arrays };
