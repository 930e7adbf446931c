/* The public calls that add, change and remove a dataset's named arrays. */
#include "base/xml.h"
#include "dataset/validate.h"

/* A call about one array, or with a NULL name about all of a place. */
struct call {
    vtkp_dataset *dataset;
    int place;
    const char *name;
    struct vtkp_named_array *array; /* once found */
    struct vtkp_error error;
};

static bool is_place(int place)
{
    return place >= 0 && place < VTKP_PLACES;
}

/* Names the array in the message, and has the dataset keep it. */
static int conclude(struct call *call, int status)
{
    struct vtkp_error ignored;
    if (status == VTKP_OK || !call->dataset)
        return status;
    if (is_place(call->place) && vtkp_check_name(call->name, "", &ignored) == VTKP_OK)
        vtkp_blame(&call->error, status, "%s '%s'", vtkp_place_nouns[call->place], call->name);
    else if (is_place(call->place))
        vtkp_blame(&call->error, status, "%s", vtkp_place_nouns[call->place]);
    return vtkp_keep_error(call->dataset, status, &call->error);
}

static int check_place(struct call *call, int last_place)
{
    if (!call->dataset)
        return VTKP_ERROR_ARGUMENT;
    VTKP_TRY(vtkp_check_plain(call->dataset, &call->error));
    if (!is_place(call->place))
        return VTKP_REFUSE(&call->error, "unknown place %d", call->place);
    return call->place <= last_place
               ? VTKP_OK
               : VTKP_REFUSE(&call->error, "this call does not apply to that place");
}

static int find(struct call *call, int last_place)
{
    VTKP_TRY(check_place(call, last_place));
    VTKP_TRY(vtkp_check_name(call->name, "the name", &call->error));
    call->array = vtkp_array_called(call->dataset, call->place, call->name);
    return call->array ? VTKP_OK : VTKP_REFUSE(&call->error, "there is no such array");
}

static int find_unless_all(struct call *call, int last_place)
{
    return call->name ? find(call, last_place) : check_place(call, last_place);
}

/* A name is unique, except among the few arrays of the geometry, where the cells share one. */
static bool means_one_array(const struct call *call)
{
    return call->array && call->place != VTKP_GEOMETRY;
}

/* Goes through the arrays that the call is about, and then gives NULL. Start `next` at 0. */
static struct vtkp_named_array *next_meant(const struct call *call, int64_t *next)
{
    if (means_one_array(call))
        return (*next)++ == 0 ? call->array : NULL;
    while (*next < vtkp_array_count(call->dataset, call->place)) {
        struct vtkp_named_array *array = vtkp_array_at(call->dataset, call->place, (*next)++);
        if (!call->name || strcmp(array->name, call->name) == 0)
            return array;
    }
    return NULL;
}

static int check_new_name(struct call *call)
{
    VTKP_TRY(check_place(call, VTKP_FIELD_DATA));
    VTKP_TRY(vtkp_check_name(call->name, "the name", &call->error));
    if (vtkp_array_called(call->dataset, call->place, call->name))
        return VTKP_REFUSE(&call->error, "the name is already in use");
    return VTKP_OK;
}

/* A mesh may get its cells after its cell arrays; the write then checks those. */
static int check_length(struct call *call, int64_t tuples)
{
    if (call->place == VTKP_CELL_DATA && call->dataset->kind->cell_lists > 0 &&
        (vtkp_cell_count(call->dataset) == 0 || call->dataset->kind->cell_lists > 1))
        return VTKP_OK;
    return vtkp_check_length(call->dataset, call->place, tuples, &call->error);
}

static int check_role(int role, int components, struct vtkp_error *error)
{
    static const struct {
        uint16_t widths; /* one bit each */
        const char *text;
    } needs[VTKP_ROLES] = {
        [VTKP_ROLE_VECTORS] = { 1 << 3, "3" },
        [VTKP_ROLE_NORMALS] = { 1 << 3, "3" },
        [VTKP_ROLE_TANGENTS] = { 1 << 3, "3" },
        [VTKP_ROLE_TENSORS] = { 1 << 6 | 1 << 9, "9 or 6" },
        [VTKP_ROLE_TEXTURE_COORDINATES] = { 1 << 1 | 1 << 2 | 1 << 3, "1 to 3" },
        [VTKP_ROLE_GLOBAL_IDS] = { 1 << 1, "1" },
        [VTKP_ROLE_PEDIGREE_IDS] = { 1 << 1, "1" },
        [VTKP_ROLE_RATIONAL_WEIGHTS] = { 1 << 1, "1" },
        [VTKP_ROLE_HIGHER_ORDER_DEGREES] = { 1 << 3, "3" },
    };
    if (needs[role].text && !(components < 16 && needs[role].widths >> components & 1))
        return VTKP_REFUSE(error, "%d components, but %s need %s", components,
                           vtkp_role_names[role], needs[role].text);
    return VTKP_OK;
}

static int check_bound(const struct vtkp_options *options, int type, struct vtkp_error *error)
{
    int mode = vtkp_error_mode(options);
    if (mode && vtkp_is_integer_type(type))
        return VTKP_REFUSE(error, "option '%s' is for floats, not for integers or strings",
                           vtkp_option_info(mode, VTKP_OPTION_NAME));
    return vtkp_check_error_mode(options, error);
}

static int check_view(struct call *call, const struct vtkp_view *view)
{
    vtkp_dataset *dataset = call->dataset;
    if (call->array)
        VTKP_TRY(check_bound(&call->array->options, view->array.type, &call->error));
    if (call->place == VTKP_GEOMETRY) {
        int64_t index = 0;
        while (vtkp_array_at(dataset, VTKP_GEOMETRY, index) != call->array)
            index++;
        return vtkp_check_geometry_view(dataset, index, view, &call->error);
    }
    if (call->place != VTKP_FIELD_DATA && strcmp(call->name, VTKP_GHOST_NAME) == 0 &&
        (view->array.type != VTKP_UINT8 || vtkp_width(&view->array) != 1))
        return VTKP_REFUSE(&call->error, "VTK honours ghost flags only as one UInt8 component");
    for (int role = 0; call->array && role < VTKP_ROLES; role++)
        if (call->array->roles >> role & 1)
            VTKP_TRY(check_role(role, vtkp_width(&view->array), &call->error));
    return check_length(call, view->tuples);
}

static int make_view(struct call *call, const vtkp_array *array, struct vtkp_view *view)
{
    VTKP_TRY(vtkp_view_init(view, array, &call->dataset->allocator, &call->error));
    int status = check_view(call, view);
    if (status == VTKP_OK)
        status = vtkp_check_layout(call->dataset, call->place, array, &call->error);
    if (status != VTKP_OK)
        vtkp_view_free(view, &call->dataset->allocator);
    return status;
}

static int add_numbers(struct call *call, const vtkp_array *array)
{
    struct vtkp_view view;
    VTKP_TRY(check_new_name(call));
    VTKP_TRY(make_view(call, array, &view));
    return vtkp_append_array(call->dataset, call->place, call->name, view, &call->error);
}

int vtkp_add_point_array(vtkp_dataset *dataset, const char *name, const vtkp_array *array)
{
    struct call call = { dataset, VTKP_POINT_DATA, name, .array = NULL };
    return conclude(&call, add_numbers(&call, array));
}

int vtkp_add_cell_array(vtkp_dataset *dataset, const char *name, const vtkp_array *array)
{
    struct call call = { dataset, VTKP_CELL_DATA, name, .array = NULL };
    return conclude(&call, add_numbers(&call, array));
}

int vtkp_add_field_array(vtkp_dataset *dataset, const char *name, const vtkp_array *array)
{
    struct call call = { dataset, VTKP_FIELD_DATA, name, .array = NULL };
    return conclude(&call, add_numbers(&call, array));
}

static int add_strings(struct call *call, const char *const *strings, int64_t count)
{
    VTKP_TRY(check_new_name(call));
    if (count < 0 || (!strings && count > 0))
        return VTKP_REFUSE(&call->error, "the strings are NULL, or their number is negative");
    VTKP_TRY(check_length(call, count));
    for (int64_t i = 0; i < count; i++)
        if (!strings[i])
            return VTKP_REFUSE(&call->error, "string %" PRId64 " is NULL", i);

    vtkp_dataset *dataset = call->dataset;
    struct vtkp_buffer text = { .allocator = &dataset->allocator };
    for (int64_t i = 0; i < count; i++)
        vtkp_append(&text, strings[i], strlen(strings[i]) + 1);
    if (text.has_failed) {
        vtkp_buffer_free(&text);
        return VTKP_OUT_OF_MEMORY(&call->error);
    }
    struct vtkp_view view = vtkp_packed_view(VTKP_UINT8, text.bytes, (int64_t)text.size, 1);
    view.owned = text.bytes;
    VTKP_TRY(vtkp_append_array(dataset, call->place, call->name, view, &call->error));
    struct vtkp_named_array *added =
        vtkp_array_at(dataset, call->place, vtkp_array_count(dataset, call->place) - 1);
    added->is_text = true;
    added->strings = count;
    return VTKP_OK;
}

int vtkp_add_strings(vtkp_dataset *dataset, int place, const char *name, const char *const *strings,
                     int64_t count)
{
    struct call call = { dataset, place, name, .array = NULL };
    return conclude(&call, add_strings(&call, strings, count));
}

static int rebind(struct call *call, const vtkp_array *array)
{
    vtkp_dataset *dataset = call->dataset;
    VTKP_TRY(find(call, VTKP_GEOMETRY));
    bool is_geometry = call->place == VTKP_GEOMETRY;
    if (call->array->is_text || (is_geometry && strcmp(call->name, "cells") == 0))
        return VTKP_REFUSE(&call->error, "strings and cells cannot be rebound; give them again");
    struct vtkp_view view;
    VTKP_TRY(make_view(call, array, &view));
    /* Cached cells were checked against, or generated from, the old number of points. */
    if (is_geometry && view.tuples != call->array->view.tuples)
        for (int64_t i = 0; i < vtkp_array_count(dataset, VTKP_GEOMETRY); i++)
            vtkp_forget_blocks(vtkp_array_at(dataset, VTKP_GEOMETRY, i));
    vtkp_replace_view(dataset, call->array, view);
    return VTKP_OK;
}

int vtkp_rebind_array(vtkp_dataset *dataset, int place, const char *name, const vtkp_array *array)
{
    struct call call = { dataset, place, name, .array = NULL };
    return conclude(&call, rebind(&call, array));
}

int vtkp_remove_array(vtkp_dataset *dataset, int place, const char *name)
{
    struct call call = { dataset, place, name, .array = NULL };
    int status = find(&call, VTKP_FIELD_DATA);
    if (status == VTKP_OK)
        vtkp_delete_array(dataset, place, call.array);
    return conclude(&call, status);
}

static int copy_values(struct call *call)
{
    VTKP_TRY(find_unless_all(call, VTKP_GEOMETRY));
    int64_t next = 0;
    for (struct vtkp_named_array *array; (array = next_meant(call, &next));) {
        int status = vtkp_view_keep_copy(&array->view, &call->dataset->allocator, &call->error);
        if (status != VTKP_OK) {
            call->name = array->name;
            return status;
        }
    }
    return VTKP_OK;
}

int vtkp_copy_array(vtkp_dataset *dataset, int place, const char *name)
{
    struct call call = { dataset, place, name, .array = NULL };
    return conclude(&call, copy_values(&call));
}

static int check_changes(struct call *call, const struct vtkp_options *changes)
{
    VTKP_TRY(find_unless_all(call, VTKP_GEOMETRY));
    int64_t next = 0;
    for (const struct vtkp_named_array *array; (array = next_meant(call, &next));) {
        struct vtkp_options changed = array->options;
        vtkp_options_merge(&changed, changes);
        int status = check_bound(&changed, array->view.array.type, &call->error);
        if (status != VTKP_OK) {
            call->name = array->name;
            return status;
        }
    }
    return VTKP_OK;
}

static int apply_options(struct call *call, int status, const struct vtkp_options *changes)
{
    if (status == VTKP_OK)
        status = check_changes(call, changes);
    int64_t next = 0;
    for (struct vtkp_named_array *array; status == VTKP_OK && (array = next_meant(call, &next));) {
        vtkp_options_merge(&array->options, changes);
        vtkp_clear_cache(&array->cache);
    }
    return conclude(call, status);
}

int vtkp_set_array_int(vtkp_dataset *dataset, int place, const char *name, int key, int64_t value)
{
    struct call call = { dataset, place, name, .array = NULL };
    struct vtkp_options changes = { .values = { 0 } };
    return apply_options(&call, vtkp_options_set(&changes, VTKP_ON_ARRAY, key, value, &call.error),
                         &changes);
}

int vtkp_set_array_real(vtkp_dataset *dataset, int place, const char *name, int key, double value)
{
    struct call call = { dataset, place, name, .array = NULL };
    struct vtkp_options changes = { .values = { 0 } };
    return apply_options(
        &call, vtkp_options_set_real(&changes, VTKP_ON_ARRAY, key, value, &call.error), &changes);
}

int vtkp_set_array_options(vtkp_dataset *dataset, int place, const char *name, const char *text)
{
    struct call call = { dataset, place, name, .array = NULL };
    struct vtkp_options changes = { .values = { 0 } };
    return apply_options(&call, vtkp_options_parse(&changes, VTKP_ON_ARRAY, text, &call.error),
                         &changes);
}

static int name_component(struct call *call, int component, const char *component_name)
{
    VTKP_TRY(find(call, VTKP_FIELD_DATA));
    const struct vtkp_allocator *allocator = &call->dataset->allocator;
    struct vtkp_named_array *array = call->array;
    int components = vtkp_width(&array->view.array);
    if (component < 0 || component >= components)
        return VTKP_REFUSE(&call->error, "no component %d among %d", component, components);
    VTKP_TRY(vtkp_check_name(component_name, "the component's name", &call->error));
    if (!array->component_names)
        array->component_names = vtkp_allocate_zeros(allocator, components, sizeof(char *));
    char *copy = array->component_names ? vtkp_copy_string(allocator, component_name) : NULL;
    if (!copy)
        return VTKP_OUT_OF_MEMORY(&call->error);
    vtkp_release(allocator, array->component_names[component]);
    array->component_names[component] = copy;
    return VTKP_OK;
}

int vtkp_set_component_name(vtkp_dataset *dataset, int place, const char *name, int component,
                            const char *component_name)
{
    struct call call = { dataset, place, name, .array = NULL };
    return conclude(&call, name_component(&call, component, component_name));
}

static int activate(struct call *call, int role)
{
    VTKP_TRY(find_unless_all(call, VTKP_CELL_DATA));
    if (role < 0 || role >= VTKP_ROLES)
        return VTKP_REFUSE(&call->error, "unknown role %d", role);
    struct vtkp_named_array *array = call->array;
    if (array && array->is_text && role != VTKP_ROLE_PEDIGREE_IDS)
        return VTKP_REFUSE(&call->error, "strings cannot be %s", vtkp_role_names[role]);
    if (array)
        VTKP_TRY(check_role(role, vtkp_width(&array->view.array), &call->error));
    struct vtkp_named_array *earlier = vtkp_active_array(call->dataset, call->place, role);
    if (earlier)
        earlier->roles &= ~(1U << role);
    if (array)
        array->roles |= 1U << role;
    call->dataset->active[call->place][role] = array;
    return VTKP_OK;
}

int vtkp_set_role(vtkp_dataset *dataset, int place, const char *name, int role)
{
    struct call call = { dataset, place, name, .array = NULL };
    return conclude(&call, activate(&call, role));
}
