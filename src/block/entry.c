#include "block/entry.h"

#include "base/number.h"
#include "base/process.h"
#include "codec/ascii.h"
#include "codec/shuffle.h"

/* About what each codec's state takes at any block size. */
enum { CODEC_STATE = 1 << 20 };

int64_t vtkp_raw_size(const struct vtkp_contents *contents)
{
    int64_t size = 0;
    for (int64_t i = 0; i < contents->count && size < VTKP_LARGEST_ARRAY; i++)
        size += vtkp_source_size(&contents->entries[i].source);
    return size;
}

struct vtkp_entry *vtkp_entry_of_task(const struct vtkp_contents *contents, int64_t task)
{
    int64_t low = 0;
    for (int64_t high = contents->count; high - low > 1;) {
        int64_t middle = low + (high - low) / 2;
        *(vtkp_stored_entry(contents, middle)->first_task <= task ? &low : &high) = middle;
    }
    return vtkp_stored_entry(contents, low);
}

struct vtkp_recipe vtkp_recipe_of(const struct vtkp_source *source,
                                  const struct vtkp_method *method)
{
    const struct vtkp_rounding *rounding = &source->rounding;
    return (struct vtkp_recipe){ .codec = (intptr_t)method->codec,
                                 .level = method->level,
                                 .min_saving = method->min_saving,
                                 .type = source->type,
                                 .error_mode = rounding->mode,
                                 .predicts = rounding->predicts,
                                 .bound = VTKP_LOAD_AS(int64_t, &rounding->bound),
                                 .max_error = VTKP_LOAD_AS(int64_t, &rounding->max_error),
                                 .fill = VTKP_LOAD_AS(int64_t, &rounding->fill) };
}

int vtkp_prepare_entry(const struct vtkp_settings *settings, struct vtkp_entry *entry,
                       struct vtkp_error *error)
{
    const struct vtkp_source *source = &entry->source;
    struct vtkp_settings own = *settings;
    own.block_size = vtkp_wanted_block(settings, entry);
    VTKP_TRY(vtkp_plan_array(&own, vtkp_source_size(source), vtkp_type_size(source->type),
                             &entry->plan, error));
    entry->form = settings->encoding == VTKP_ENCODING_RAW ? VTKP_AS_BYTES : VTKP_AS_BASE64;
    if (settings->encoding == VTKP_ENCODING_ASCII && vtkp_survives_ascii(source))
        entry->form = VTKP_AS_DIGITS;
    /* Plain bytes cost less to fetch again than to keep. */
    if (entry->form == VTKP_AS_BYTES && !vtkp_is_compressed(settings))
        entry->kept = NULL;
    if (!entry->kept)
        return VTKP_OK;

    struct vtkp_recipe recipe = vtkp_recipe_of(source, vtkp_method_of(settings, entry));
    recipe.header_word = settings->header_word;
    recipe.block_size = entry->plan.block_size;
    recipe.form = entry->form;
    entry->is_reused =
        entry->kept->is_whole && memcmp(&recipe, &entry->kept->recipe, sizeof recipe) == 0;
    if (!entry->is_reused) {
        vtkp_buffer_free(&entry->kept->bytes);
        entry->kept->recipe = recipe;
        entry->kept->is_whole = false;
    }
    return VTKP_OK;
}

int vtkp_blame_entry(struct vtkp_error *error, int status, const struct vtkp_entry *entry,
                     int64_t index)
{
    if (entry->name)
        return vtkp_blame(error, status, "%s '%s'", entry->kind, entry->name);
    return vtkp_blame(error, status, "array %" PRId64, index);
}

int vtkp_explain_block(struct vtkp_error *error, int status, const struct vtkp_entry *entry)
{
    if (status == VTKP_ERROR_MEMORY)
        return VTKP_OUT_OF_MEMORY(error);
    return VTKP_FAIL(error, status, "%s",
                     entry->source.rounding.mode
                         ? "a value has no Float32 within the error bound; widen the bound, or set "
                           "store=native"
                         : "the values are not valid");
}

static size_t size_of_block(const struct vtkp_entry *entry, int64_t block)
{
    return (size_t)(block + 1 < entry->plan.blocks ? entry->plan.block_size
                                                   : entry->plan.last_size);
}

static size_t base64_room(size_t size)
{
    return (size_t)vtkp_base64_length((int64_t)(size + sizeof(struct vtkp_carry)));
}

int64_t vtkp_worker_need(const struct vtkp_settings *settings, const struct vtkp_entry *entry)
{
    if (!vtkp_is_compressed(settings))
        return 0;
    return CODEC_STATE + (int64_t)size_of_block(entry, 0) *
                             (1 + settings->shuffles + settings->method.codec->state_per_byte);
}

int64_t vtkp_slot_need(const struct vtkp_settings *settings, const struct vtkp_entry *entry)
{
    size_t binary =
               vtkp_block_room(vtkp_method_of(settings, entry)->codec, size_of_block(entry, 0)),
           text = 0;
    if (entry->form == VTKP_AS_BASE64)
        text = base64_room(binary);
    if (entry->form == VTKP_AS_DIGITS)
        text = vtkp_ascii_room(entry->source.type,
                               binary / (size_t)vtkp_type_size(entry->source.type));
    return (int64_t)(binary + text);
}

static int fetch(const struct vtkp_entry *entry, int64_t block, struct vtkp_buffer *buffer,
                 struct vtkp_slot *slot)
{
    const struct vtkp_source *source = &entry->source;
    int value_size = vtkp_type_size(source->type);
    slot->size = size_of_block(entry, block);
    uint8_t *scratch = vtkp_buffer_reuse(buffer, slot->size);
    slot->bytes = scratch;
    if (!scratch)
        return VTKP_ERROR_MEMORY;
    if (slot->size > 0)
        slot->bytes = source->fetch(source, block * entry->plan.block_size / value_size,
                                    (int64_t)slot->size / value_size, scratch);
    if (!slot->bytes)
        return VTKP_ERROR_DATA;
    if (VTKP_BIG_ENDIAN && entry->form != VTKP_AS_DIGITS) {
        vtkp_swap_bytes(scratch, slot->bytes, slot->size, (size_t)value_size);
        slot->bytes = scratch;
    }
    return VTKP_OK;
}

static int compress(const struct vtkp_settings *settings, const struct vtkp_entry *entry,
                    struct vtkp_worker *worker, struct vtkp_slot *slot)
{
    const struct vtkp_method *method = vtkp_method_of(settings, entry);
    struct vtkp_compressor *compressor = &worker->compressor;
    int size = vtkp_type_size(entry->source.type);
    struct vtkp_value_shape shape = { size, entry->source.components, 1 };
    if (settings->shuffles && size > 1) {
        uint8_t *planes = vtkp_buffer_reuse(&worker->shuffled, slot->size);
        if (!planes)
            return VTKP_ERROR_MEMORY;
        vtkp_shuffle(method->cpu, size, slot->bytes, slot->size / (size_t)size, planes);
        slot->bytes = planes;
        shape = (struct vtkp_value_shape){ 1, shape.components, size };
    }
    uint8_t *out = vtkp_buffer_reuse(&slot->binary, vtkp_block_room(method->codec, slot->size));
    if (!out ||
        !vtkp_compress(compressor, method, shape, slot->bytes, slot->size, out, &slot->size))
        return VTKP_ERROR_MEMORY;
    slot->bytes = out;
    return VTKP_OK;
}

static int spell(const struct vtkp_entry *entry, int64_t block, struct vtkp_slot *slot)
{
    int value_size = vtkp_type_size(entry->source.type);
    size_t count = slot->size / (size_t)value_size;
    uint8_t *text = vtkp_buffer_reuse(&slot->text, vtkp_ascii_room(entry->source.type, count));
    if (!text)
        return VTKP_ERROR_MEMORY;
    slot->size = vtkp_ascii(&entry->source, block * entry->plan.block_size / value_size, count,
                            slot->bytes, (char *)text);
    slot->bytes = text;
    return VTKP_OK;
}

void vtkp_encode_block(const struct vtkp_settings *settings, const struct vtkp_entry *entry,
                       int64_t block, struct vtkp_worker *worker, struct vtkp_slot *slot)
{
    bool is_compressed = vtkp_is_compressed(settings);
    int64_t start = vtkp_nanoseconds();
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    slot->status = fetch(entry, block, is_compressed ? &worker->gathered : &slot->binary, slot);
    if (slot->status == VTKP_OK && is_compressed)
        slot->status = compress(settings, entry, worker, slot);
    if (slot->status == VTKP_OK && entry->form == VTKP_AS_DIGITS)
        slot->status = spell(entry, block, slot);
    vtkp_leave_default_arithmetic(&host);
    slot->binary_size = slot->size;
    slot->nanoseconds = vtkp_nanoseconds() - start;
}

void vtkp_block_to_base64(const struct vtkp_settings *settings, bool is_last,
                          struct vtkp_slot *slot)
{
    uint8_t *text = vtkp_buffer_reuse(&slot->text, base64_room(slot->size));
    if (!text) {
        slot->status = VTKP_ERROR_MEMORY;
        return;
    }
    slot->size =
        vtkp_base64(settings->method.cpu, slot->carry, slot->bytes, slot->size, is_last, text);
    slot->bytes = text;
}
