#include "block/encoded.h"

/* Options that are left alone take any blocks that the file's readers can expand. */
static bool takes_method(const struct vtkp_options *options, const struct vtkp_method *wanted,
                         const struct vtkp_method *given)
{
    if (!wanted->codec->vtk_name || strcmp(wanted->codec->vtk_name, given->codec->vtk_name) != 0)
        return false;
    const bool is_default = vtkp_leaves_codec_open(options) && wanted->effort == VTKP_EFFORT_USUAL;
    return is_default || (wanted->codec == given->codec && wanted->level == given->level &&
                          wanted->effort == given->effort);
}

bool vtkp_adopt_encoded(const struct vtkp_options *options, const struct vtkp_settings *settings,
                        struct vtkp_entry *entry)
{
    struct vtkp_encoded *encoded = entry->input.encoded;
    struct vtkp_array_plan *plan = &entry->plan;
    if (!encoded || entry->input.chunked || plan->form != VTKP_AS_BYTES ||
        plan->source.rounding.mode || plan->source.type != encoded->type ||
        (settings->block_size != 0 && plan->blocks.size != encoded->blocks.size) ||
        !takes_method(options, &settings->method, &encoded->method))
        return false;
    plan->method = encoded->method;
    plan->blocks = encoded->blocks;
    plan->cache = &encoded->cache;
    plan->is_cached = true;
    return true;
}
