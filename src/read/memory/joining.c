#include "read/memory/joining.h"

#include "base/number.h"
#include "dataset/coverage.h"

static int compare_reals(const char *what, const double *own, const double *wanted, int count,
                         struct vtkp_error *error)
{
    for (int i = 0; i < count; i++)
        if (vtkp_is_before(own[i], wanted[i]) || vtkp_is_before(wanted[i], own[i]))
            return VTKP_REFUSE(error, "it has another %s than piece 0; all pieces must agree",
                               what);
    return VTKP_OK;
}

static int compare_frames(const vtkp_dataset *piece, const vtkp_dataset *model,
                          struct vtkp_error *error)
{
    static const double identity[9] = { 1, 0, 0, 0, 1, 0, 0, 0, 1 };
    VTKP_TRY(compare_reals("origin", piece->origin, model->origin, 3, error));
    VTKP_TRY(compare_reals("spacing", piece->spacing, model->spacing, 3, error));
    return compare_reals("direction", piece->has_direction ? piece->direction : identity,
                         model->has_direction ? model->direction : identity, 9, error);
}

/* As in a write, the types need to agree only once option `store` has been applied. */
static int compare_array(const struct vtkp_call *call, const vtkp_dataset *piece, int place,
                         const struct vtkp_named_array *own, const struct vtkp_named_array *wanted)
{
    const int64_t store = vtkp_option(call->options, VTKP_OPT_STORE);
    const struct vtkp_source a = vtkp_source_of(piece, place, own, store),
                             b = vtkp_source_of(piece, place, wanted, store);
    const int own_type = own->is_text ? VTKP_STRING : a.type,
              wanted_type = wanted->is_text ? VTKP_STRING : b.type;
    if (own_type == wanted_type && a.components == b.components)
        return VTKP_OK;
    return VTKP_REFUSE(call->error,
                       "%s '%s' is %d x %s, but %d x %s in piece 0; all pieces must agree",
                       vtkp_place_nouns[place], own->name, a.components, vtkp_type_name(own_type),
                       b.components, vtkp_type_name(wanted_type));
}

static int check_names(const vtkp_dataset *holder, const vtkp_dataset *other, int place,
                       const char *other_noun, struct vtkp_error *error)
{
    for (int64_t i = 0; i < vtkp_array_count(holder, place); i++) {
        const char *name = vtkp_array_at(holder, place, i)->name;
        if (!vtkp_array_called(other, place, name))
            return VTKP_REFUSE(error, "%s lacks the %s '%s'; all pieces must agree", other_noun,
                               vtkp_place_nouns[place], name);
    }
    return VTKP_OK;
}

static int compare_pieces(const struct vtkp_call *call, const vtkp_dataset *piece,
                          const vtkp_dataset *model)
{
    if (piece->kind->flags & VTKP_HAS_SPACING)
        VTKP_TRY(compare_frames(piece, model, call->error));
    for (int place = VTKP_POINT_DATA; place <= VTKP_CELL_DATA; place++) {
        VTKP_TRY(check_names(model, piece, place, "it", call->error));
        VTKP_TRY(check_names(piece, model, place, "piece 0", call->error));
        for (int64_t i = 0; i < vtkp_array_count(piece, place); i++) {
            const struct vtkp_named_array *own = vtkp_array_at(piece, place, i);
            VTKP_TRY(
                compare_array(call, piece, place, own, vtkp_array_called(model, place, own->name)));
        }
    }
    int geometry;
    const int arrays = vtkp_geometry_element(piece, &geometry) ? geometry : 0;
    for (int i = 0; i < arrays; i++)
        VTKP_TRY(compare_array(call, piece, VTKP_GEOMETRY, vtkp_array_at(piece, VTKP_GEOMETRY, i),
                               vtkp_array_at(model, VTKP_GEOMETRY, i)));
    return VTKP_OK;
}

static int check_placed(const struct vtkp_call *call, const struct vtkp_leaf *pieces, int64_t count)
{
    int64_t whole[6] = { 0, -1, 0, -1, 0, -1 };
    int64_t *extents = vtkp_allocate_zeros(call->allocator, count, sizeof whole);
    if (!extents)
        return VTKP_OUT_OF_MEMORY(call->error);
    for (int64_t i = 0; i < count; i++) {
        memcpy(extents + 6 * i, pieces[i].extent, sizeof whole);
        vtkp_enclose(whole, pieces[i].extent);
    }
    const int status = vtkp_check_placed(extents, count, whole, call->error);
    vtkp_release(call->allocator, extents);
    return status;
}

int vtkp_check_joinable(const struct vtkp_call *call, const struct vtkp_outline *outline,
                        int64_t first, int64_t count)
{
    const struct vtkp_leaf *pieces = outline->leaves + first;
    const vtkp_dataset *model = pieces->dataset;
    for (int64_t i = 1; i < count; i++)
        VTKP_TRY(vtkp_blame_leaf(call->error, compare_pieces(call, pieces[i].dataset, model),
                                 outline, first + i));
    /* The ghost layers of a second piece may well reach back to the start. */
    if (count == 1 || !(model->kind->flags & VTKP_HAS_EXTENT) || vtkp_has_ghosts(model))
        return VTKP_OK;
    return vtkp_blame_node(call->error, check_placed(call, pieces, count), outline, pieces->node);
}
