#include "hdf5/read/groups.h"

#include "base/number.h"

enum { MOST_INTEGERS = 6 };

/* HDF5 fails, instead of saying no, if a group on the way is missing. */
bool vtkp_h5_exists(struct vtkp_h5_session *session, const char *path)
{
    for (size_t end = 0; path[end] && vtkp_h5_ok(session);) {
        end += 1 + strcspn(path + end + 1, "/");
        const char *start = vtkp_h5_print(session, "%.*s", (int)end, path);
        const hid_t answer = vtkp_h5_try(session, H5Lexists(session->file->id, start, H5P_DEFAULT));
        if (answer < 0)
            vtkp_h5_blame(session, start);
        if (answer <= 0)
            return false;
    }
    return vtkp_h5_ok(session);
}

struct listing {
    struct vtkp_h5_session *session;
    struct vtkp_h5_name *last;
};

static herr_t add_name(VTKP_UNUSED hid_t group, const char *text,
                       VTKP_UNUSED const H5L_info_t *link, void *state)
{
    struct listing *listing = state;
    struct vtkp_h5_name *name = vtkp_h5_keep(listing->session, 1, sizeof *name);
    if (!name || !(name->text = vtkp_h5_keep_text(listing->session, text)))
        return -1;
    listing->last = listing->last->next = name;
    return 0;
}

static bool keeps_order(struct vtkp_h5_session *session, hid_t group)
{
    unsigned flags = 0;
    const hid_t properties = vtkp_h5_try(session, H5Gget_create_plist(group));
    vtkp_h5_try(session, H5Pget_link_creation_order(properties, &flags));
    vtkp_h5_close(&session->h5, properties);
    return flags & H5P_CRT_ORDER_TRACKED;
}

const struct vtkp_h5_name *vtkp_h5_names(struct vtkp_h5_session *session, const char *group,
                                         bool by_creation)
{
    struct vtkp_map_entry *entry = vtkp_h5_record(session, VTKP_H5_NAMES, group);
    if (!entry || entry->value)
        return entry ? ((struct vtkp_h5_name *)entry->value)->next : NULL;
    struct vtkp_h5_name *head = vtkp_h5_keep(session, 1, sizeof *head);
    if (vtkp_h5_exists(session, group)) {
        const hid_t id = vtkp_h5_try(session, H5Gopen2(session->file->id, group, H5P_DEFAULT));
        const H5_index_t order =
            by_creation && keeps_order(session, id) ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;
        vtkp_h5_try(session, H5Literate(id, order, H5_ITER_INC, NULL, add_name,
                                        &(struct listing){ session, head }));
        vtkp_h5_close(&session->h5, id);
        vtkp_h5_blame(session, group);
    }
    entry->value = vtkp_h5_ok(session) ? head : NULL;
    return entry->value ? head->next : NULL;
}

/* Gives an invalid id if there is no such attribute. */
static hid_t open_attribute(struct vtkp_h5_session *session, hid_t place, const char *path,
                            const char *name, int64_t *count)
{
    if (vtkp_h5_try(session, H5Aexists_by_name(place, path, name, H5P_DEFAULT)) <= 0)
        return H5I_INVALID_HID;
    const hid_t attribute =
        vtkp_h5_try(session, H5Aopen_by_name(place, path, name, H5P_DEFAULT, H5P_DEFAULT));
    const hid_t space = vtkp_h5_try(session, H5Aget_space(attribute));
    *count = vtkp_h5_try(session, H5Sget_simple_extent_npoints(space));
    vtkp_h5_close(&session->h5, space);
    return attribute;
}

static void blame_attribute(struct vtkp_h5_session *session, const char *path, const char *name)
{
    vtkp_blame(session->h5.error, session->h5.status, "attribute '%s'", name);
    if (strcmp(path, ".") != 0)
        vtkp_h5_blame(session, path);
}

static const char *read_text(struct vtkp_h5_session *session, hid_t attribute, hid_t type)
{
    if (H5Tis_variable_str(type) > 0) {
        char *own = NULL;
        vtkp_h5_try(session, H5Aread(attribute, type, (void *)&own));
        const char *text = vtkp_h5_print(session, "%s", own ? own : "");
        H5free_memory(own);
        return text;
    }
    size_t size = H5Tget_size(type);
    char *text = vtkp_h5_can_afford(session, (int64_t)size, 1, "characters")
                     ? vtkp_h5_need(session, vtkp_arena_take(&session->scratch, size + 1))
                     : NULL;
    if (!text || vtkp_h5_try(session, H5Aread(attribute, type, text)) < 0)
        return NULL;
    /* Fortran pads with blanks. */
    while (H5Tget_strpad(type) == H5T_STR_SPACEPAD && size > 0 && text[size - 1] == ' ')
        text[--size] = '\0';
    return text;
}

const char *vtkp_h5_get_text(struct vtkp_h5_session *session, hid_t place, const char *path,
                             const char *name)
{
    if (!vtkp_h5_ok(session))
        return NULL;
    int64_t count = 0;
    const hid_t attribute = open_attribute(session, place, path, name, &count);
    const hid_t type = count == 1 ? vtkp_h5_try(session, H5Aget_type(attribute)) : H5I_INVALID_HID;
    const char *text =
        type >= 0 && H5Tget_class(type) == H5T_STRING ? read_text(session, attribute, type) : NULL;
    vtkp_h5_close(&session->h5, type);
    vtkp_h5_close(&session->h5, attribute);
    blame_attribute(session, path, name);
    return vtkp_h5_ok(session) ? text : NULL;
}

bool vtkp_h5_get_numbers(struct vtkp_h5_session *session, hid_t place, const char *path,
                         const char *name, double *numbers, int count)
{
    if (!vtkp_h5_ok(session))
        return false;
    int64_t found = 0;
    const hid_t attribute = open_attribute(session, place, path, name, &found);
    if (attribute >= 0 && found != count)
        VTKP_H5_DAMAGED(session, "it has %" PRId64 " values, not %d", found, count);
    else if (attribute >= 0)
        vtkp_h5_try(session, H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers));
    vtkp_h5_close(&session->h5, attribute);
    blame_attribute(session, path, name);
    return attribute >= 0 && vtkp_h5_ok(session);
}

void vtkp_h5_get_integers(struct vtkp_h5_session *session, const char *path, const char *name,
                          int64_t *integers, int count)
{
    double numbers[MOST_INTEGERS] = { 0 };
    if (!vtkp_h5_get_numbers(session, session->file->id, path, name, numbers, count))
        VTKP_H5_DAMAGED(session, "%s: it lacks the attribute '%s'", path, name);
    for (int i = 0; i < count; i++) {
        if (vtkp_is_before(numbers[i], INT32_MIN) || !vtkp_is_before(numbers[i], 0x1p31))
            VTKP_H5_DAMAGED(session, "%s: attribute '%s': it does not fit 32 bits", path, name);
        integers[i] = vtkp_h5_ok(session) ? (int64_t)numbers[i] : 0;
    }
}
