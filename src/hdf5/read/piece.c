#include "hdf5/read/piece.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/options.h"
#include "base/words.h"
#include "hdf5/names.h"
#include "hdf5/read/groups.h"
#include "hdf5/read/tables.h"
#include "io/path.h"

int64_t vtkp_h5_step_entry(const struct vtkp_h5_leaf *leaf, const char *table, int column,
                           int64_t usual)
{
    struct vtkp_h5_dataset *found =
        leaf->steps ? vtkp_h5_find(leaf->session, leaf->steps, table) : NULL;
    if (!found || (leaf->step_count == 1 && found->values == 0))
        return usual;
    return vtkp_h5_count_at(leaf->session, found, leaf->step, column);
}

static struct vtkp_rounding read_rounding(struct vtkp_h5_session *session, hid_t dataset)
{
    const char *name = vtkp_h5_get_text(session, dataset, ".", VTKP_MODE_ATTRIBUTE);
    for (int mode = VTKP_OPT_ABS_ERROR; name && mode <= VTKP_OPT_KEEP_BITS; mode++) {
        struct vtkp_rounding rounding = { .mode = mode };
        if (strcmp(name, vtkp_option_info(mode, VTKP_OPTION_NAME)) == 0 &&
            vtkp_h5_get_numbers(session, dataset, ".", VTKP_BOUND_ATTRIBUTE, &rounding.bound, 1) &&
            (mode == VTKP_OPT_KEEP_BITS ||
             vtkp_h5_get_numbers(session, dataset, ".", VTKP_MAX_ERROR_ATTRIBUTE,
                                 &rounding.max_error, 1)) &&
            !vtkp_is_before(rounding.bound, 0) && !vtkp_is_before(rounding.max_error, 0) &&
            vtkp_is_before(rounding.bound,
                           mode == VTKP_OPT_KEEP_BITS ? VTKP_ALL_BITS + 1 : (double)INFINITY))
            return rounding;
    }
    return (struct vtkp_rounding){ .mode = 0 };
}

struct naming {
    struct vtkp_h5_session *session;
    struct vtkp_map *names;
};

static herr_t name_component(hid_t dataset, const char *attribute,
                             VTKP_UNUSED const H5A_info_t *info, void *state)
{
    const struct naming *naming = state;
    struct vtkp_h5_session *session = naming->session;
    const size_t prefix = strlen(VTKP_H5_COMPONENT_NAME);
    const char *digits =
        strncmp(attribute, VTKP_H5_COMPONENT_NAME, prefix) == 0 ? attribute + prefix : "";
    const size_t length = strspn(digits, "0123456789");
    const char *text = length > 0 && length < 10 && !digits[length]
                           ? vtkp_h5_get_text(session, dataset, ".", attribute)
                           : NULL;
    if (text && (text = vtkp_h5_keep_text(session, text))) {
        struct vtkp_map_entry *entry =
            vtkp_h5_need(session, vtkp_map_add(naming->names, &session->file->arena,
                                               (int)strtol(digits, NULL, 10), ""));
        if (entry)
            entry->value = (void *)text;
    }
    return vtkp_h5_ok(session) ? 0 : -1;
}

/* Reads what the attributes of a dataset say of its array. */
static void read_labels(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset)
{
    if (!dataset || dataset->labels || !vtkp_h5_ok(session))
        return;
    struct vtkp_declaration *labels = vtkp_h5_keep(session, 1, sizeof *labels);
    const hid_t id = vtkp_h5_id(session, dataset);
    if (labels && id >= 0) {
        const char *role_name = vtkp_h5_get_text(session, id, ".", "Attribute");
        for (int role = 0; role_name && role < VTKP_ROLES; role++)
            labels->roles |=
                (unsigned)(vtkp_find_word(vtkp_role_names[role], role_name, strlen(role_name)) == 0)
                << role;
        labels->rounding = read_rounding(session, id);
        vtkp_h5_try(session, H5Aiterate2(id, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, name_component,
                                         &(struct naming){ session, &labels->component_names }));
    }
    vtkp_h5_blame(session, dataset->name);
    dataset->labels = vtkp_h5_ok(session) ? labels : NULL;
}

struct vtkp_h5_leaf_array vtkp_h5_geometry(const struct vtkp_h5_leaf *leaf, const char *group,
                                           const char *dataset, int place, const char *name,
                                           int64_t first_row)
{
    struct vtkp_h5_dataset *found = vtkp_h5_find(leaf->session, group, dataset);
    struct vtkp_h5_leaf_array array = { NULL, place, name, .next_row = first_row };
    read_labels(leaf->session, found);
    if (!found || !vtkp_h5_ok(leaf->session))
        return array;
    const int64_t use[] = { first_row, leaf->partitions[0], leaf->partitions[1] };
    array.dataset = found;
    array.follows_step = leaf->step > 0 && found->latest_step == leaf->step - 1;
    array.is_repeated = array.follows_step && memcmp(found->latest_use, use, sizeof use) == 0;
    found->latest_step = leaf->step;
    memcpy(found->latest_use, use, sizeof use);
    return array;
}

/* VTK heeds a role only on the array. Older writers name the array on its group, as in XML. */
static void assign_roles(struct vtkp_h5_session *session, const char *group,
                         struct vtkp_h5_leaf_array *arrays)
{
    const hid_t id = vtkp_h5_try(session, H5Gopen2(session->file->id, group, H5P_DEFAULT));
    for (int role = 0; role < VTKP_ROLES && vtkp_h5_ok(session); role++) {
        const char *name = vtkp_h5_get_text(session, id, ".", vtkp_role_names[role]);
        struct vtkp_h5_leaf_array *named = NULL, *marked = NULL;
        for (struct vtkp_h5_leaf_array *array = arrays; array->dataset; array++) {
            named = name && strcmp(name, array->name) == 0 ? array : named;
            marked = array->dataset->labels->roles >> role & 1 ? array : marked;
        }
        if (marked || named)
            (marked ? marked : named)->roles |= 1U << role;
    }
    vtkp_h5_close(&session->h5, id);
    vtkp_h5_blame(session, group);
}

struct vtkp_h5_leaf_array *vtkp_h5_list_arrays(const struct vtkp_h5_leaf *leaf, const char *holder,
                                               int place, int64_t usual_row)
{
    struct vtkp_h5_session *session = leaf->session;
    const char *element = vtkp_place_elements[place],
               *group = vtkp_h5_print(session, "%s/%s", holder, element);
    const struct vtkp_h5_name *names = vtkp_h5_names(session, group, false);
    size_t count = 0;
    for (const struct vtkp_h5_name *name = names; name; name = name->next)
        count++;
    struct vtkp_h5_leaf_array *arrays =
        vtkp_h5_need(session, vtkp_arena_take(&session->scratch, (count + 1) * sizeof *arrays));
    struct vtkp_h5_leaf_array *next = arrays;
    for (const struct vtkp_h5_name *name = names; name && next; name = name->next) {
        const char *offsets = vtkp_h5_print(session, "%sOffset%s/%s", element,
                                            leaf->has_old_names ? "" : "s", name->text);
        *next = vtkp_h5_geometry(leaf, group, name->text, place, name->text,
                                 vtkp_h5_step_entry(leaf, offsets, 0, usual_row));
        next = next->dataset ? next + 1 : NULL;
    }
    if (count > 0 && place != VTKP_FIELD_DATA && vtkp_h5_ok(session))
        assign_roles(session, group, arrays);
    return vtkp_h5_ok(session) ? arrays : NULL;
}

struct vtkp_h5_share *vtkp_h5_declare(const struct vtkp_h5_leaf *leaf, struct vtkp_part *part,
                                      const struct vtkp_h5_leaf_array *array,
                                      const struct vtkp_h5_slab *slab)
{
    struct vtkp_h5_session *session = leaf->session;
    struct vtkp_input_file *file = leaf->file;
    const struct vtkp_h5_dataset *dataset = array->dataset;
    if (!vtkp_h5_can_afford(session, ++file->elements, VTKP_PRICE_OF_ELEMENT, "pieces and arrays"))
        return NULL;
    struct vtkp_declaration *declaration =
        vtkp_h5_need(session, vtkp_declare(file, part, array->place, array->name));
    struct vtkp_h5_share *share =
        vtkp_h5_need(session, vtkp_arena_take(&file->arena, sizeof *share));
    if (!declaration || !share)
        return NULL;
    share->slab = *slab;
    share->step_rows = array->step_rows;
    *declaration = (struct vtkp_declaration){ declaration->number,
                                              dataset->type,
                                              VTKP_MAX(slab->high[VTKP_H5_COMPONENT], 1),
                                              slab->high[VTKP_H5_X],
                                              array->roles,
                                              .rounding = dataset->labels->rounding,
                                              .component_names = dataset->labels->component_names,
                                              .handle = share,
                                              .is_repeated = array->is_repeated };
    file->compressor = file->compressor ? file->compressor : dataset->compressor;
    return share;
}

static struct vtkp_h5_slab rows_of(struct vtkp_h5_dataset *dataset, int64_t first, int64_t rows)
{
    const bool has_columns = dataset->axes > 1;
    return (struct vtkp_h5_slab){ dataset,
                                  { has_columns ? 1 : VTKP_H5_NO_AXIS, 0, VTKP_H5_NO_AXIS,
                                    VTKP_H5_NO_AXIS },
                                  { first },
                                  .high = { has_columns ? dataset->lengths[1] : 1, rows, 1, 1 } };
}

static struct vtkp_h5_share *declare_list(const struct vtkp_h5_leaf *leaf, struct vtkp_part *part,
                                          const struct vtkp_h5_leaf_array *array,
                                          const struct vtkp_h5_slab *slab)
{
    struct vtkp_h5_share *share = vtkp_h5_declare(leaf, part, array, slab);
    if (share && array->dataset->axes > 2)
        share->fault = "it has more axes than rows and components";
    return share;
}

void vtkp_h5_note_step_rows(const struct vtkp_h5_leaf *leaf, struct vtkp_h5_leaf_array *array,
                            int64_t rows)
{
    if (!array->step_rows && leaf->session->file->has_gaps) {
        array->step_rows = vtkp_h5_need(
            leaf->session, vtkp_arena_take(&leaf->file->arena, sizeof *array->step_rows));
        if (array->step_rows)
            *array->step_rows = (struct vtkp_interval){ array->next_row, array->next_row };
    }
    if (array->step_rows)
        array->step_rows->end = VTKP_MAX(array->step_rows->end, array->next_row + rows);
}

struct vtkp_h5_share *vtkp_h5_declare_rows(const struct vtkp_h5_leaf *leaf, struct vtkp_part *part,
                                           struct vtkp_h5_leaf_array *array, int64_t rows)
{
    if (!array->dataset)
        return NULL;
    const struct vtkp_h5_slab slab = rows_of(array->dataset, array->next_row, rows);
    vtkp_h5_note_step_rows(leaf, array, rows);
    array->next_row = VTKP_MIN(array->next_row + rows, VTKP_LARGEST_ARRAY);
    return declare_list(leaf, part, array, &slab);
}

/* An array without offsets is the same at every step. */
void vtkp_h5_declare_fields(const struct vtkp_h5_leaf *leaf)
{
    struct vtkp_h5_leaf_array *array =
        vtkp_h5_list_arrays(leaf, leaf->group, VTKP_FIELD_DATA, VTKP_UNKNOWN);
    struct vtkp_h5_leaf before = *leaf;
    before.step--;
    for (; array && array->dataset; array++) {
        const int64_t *lengths = array->dataset->lengths;
        const bool has_steps = array->next_row != VTKP_UNKNOWN;
        struct vtkp_h5_slab slab =
            rows_of(array->dataset, VTKP_MAX(array->next_row, 0), lengths[0]);
        if (has_steps) {
            const char *sizes = vtkp_h5_print(leaf->session, "FieldDataSizes/%s", array->name);
            const int64_t components = vtkp_h5_step_entry(leaf, sizes, 0, 0),
                          tuples = vtkp_h5_step_entry(leaf, sizes, 1,
                                                      leaf->step_count > 1 ? 1 : lengths[0]);
            slab.high[VTKP_H5_X] = tuples;
            vtkp_h5_note_step_rows(leaf, array, tuples);
            if (components > 0 && array->dataset->axes > 1)
                slab.high[VTKP_H5_COMPONENT] = components;
            /* The sizes may differ where the offsets do not. */
            array->is_repeated = array->is_repeated &&
                                 vtkp_h5_step_entry(&before, sizes, 0, 0) == components &&
                                 vtkp_h5_step_entry(&before, sizes, 1, 1) == tuples;
        }
        declare_list(leaf, &leaf->file->whole, array, &slab);
    }
}

void vtkp_h5_add_part(struct vtkp_h5_session *session, struct vtkp_input_file *file,
                      const struct vtkp_part *part)
{
    if (vtkp_h5_can_afford(session, ++file->elements, VTKP_PRICE_OF_ELEMENT, "parts and arrays"))
        vtkp_append(&file->parts, part, sizeof *part);
    vtkp_h5_need(session, file->parts.has_failed ? NULL : file);
}

void vtkp_h5_add_inner_part(struct vtkp_h5_session *session, struct vtkp_input_file *file,
                            struct vtkp_part part, const struct vtkp_h5_node *node)
{
    const char *name = session->file->top->name;
    struct vtkp_h5_node *copy =
        node ? vtkp_h5_need(session, vtkp_arena_take(&file->arena, sizeof *copy)) : NULL;
    if (copy) {
        part.handle = memcpy(copy, node, sizeof *copy);
        part.path = name + vtkp_folder_length(name);
    }
    vtkp_h5_add_part(session, file, &part);
}
