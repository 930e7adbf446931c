#include "read/catalog.h"

#include "base/number.h"
#include "read/pieces.h"

/* This is far above what real files have, and yet few enough to load them all into a dataset. */
enum { MOST_ARRAYS = 30000 };

const struct vtkp_declaration *vtkp_find_in_piece(const struct vtkp_item *item,
                                                  const struct vtkp_piece *piece)
{
    int place = item->domain >= VTKP_OF_IDS ? VTKP_CELL_LIST + item->list : item->place;
    const struct vtkp_declaration *array = vtkp_declared(piece->part, place, item->stored_name);
    return array || item->domain != VTKP_OF_FACES
               ? array
               : vtkp_declared(piece->part, place, "face_connectivity");
}

bool vtkp_is_repeated(const struct vtkp_item *item)
{
    bool is_declared = false;
    for (int64_t i = 0; i < item->piece_count; i++) {
        const struct vtkp_declaration *array = vtkp_find_in_piece(item, item->pieces + i);
        if (array && !array->is_repeated)
            return false;
        is_declared |= array != NULL;
    }
    return is_declared;
}

int vtkp_blame_item(const vtkp_reader *reader, const struct vtkp_item *item, int status)
{
    struct vtkp_error *error = &reader->context->error;
    if (status == VTKP_OK)
        return status;
    vtkp_blame(error, status, "%s '%s'", vtkp_place_nouns[item->place], item->name);
    return reader->file->absolute ? vtkp_blame(error, status, "%s", reader->file->name) : status;
}

static int take_declaration(struct vtkp_item *item, struct vtkp_error *error)
{
    const struct vtkp_declaration *declared = item->declared;
    int64_t components = declared->components, size;
    if (declared->fault)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "%s", declared->fault);
    if (components > INT32_MAX ||
        !vtkp_multiply(VTKP_MAX(item->tuples, 1), 8 * components, &size) ||
        size > VTKP_LARGEST_ARRAY)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "its size overflows");
    if (item->place == VTKP_GEOMETRY &&
        (!vtkp_is_type(declared->type) || components > (item->domain == VTKP_OF_POINTS ? 3 : 1)))
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "it cannot have %" PRId64 " components of type %s",
                         components, vtkp_type_name(declared->type));
    item->type = declared->type;
    item->components = (int)components;
    return VTKP_OK;
}

/* Of arrays with the same place and name, the first counts. */
static int add_item(vtkp_reader *reader, struct vtkp_item item)
{
    struct vtkp_error *error = &reader->context->error;
    const struct vtkp_map_entry *entry =
        vtkp_map_add(&reader->item_names, &reader->arena, item.place, item.name);
    if (!entry || entry->position < vtkp_item_total(reader))
        return entry ? VTKP_OK : VTKP_OUT_OF_MEMORY(error);
    if (entry->position == MOST_ARRAYS)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED, "it has over %d arrays", MOST_ARRAYS);
    VTKP_TRY(vtkp_blame(error, take_declaration(&item, error), "%s '%s'",
                        vtkp_place_nouns[item.place], item.name));
    if (!item.pieces) {
        item.pieces = (struct vtkp_piece *)(void *)reader->pieces.bytes;
        item.piece_count = vtkp_piece_total(reader);
    }
    VTKP_TRY(vtkp_spend(reader->budget, item.piece_count, VTKP_PRICE_OF_LOOKUP, error));
    vtkp_append(&reader->items, &item, sizeof item);
    return vtkp_buffer_status(&reader->items, error);
}

/* Adds the arrays that a part declares for a place. `holder` is the one piece that has their
 * values, or NULL if every piece has a share. */
static int add_named_items(vtkp_reader *reader, const struct vtkp_part *part, int place,
                           struct vtkp_piece *holder)
{
    for (const struct vtkp_map_entry *entry = part->arrays.first; entry; entry = entry->next) {
        const struct vtkp_declaration *array = entry->value;
        const int64_t tuples[] = { reader->points, reader->cells, array->tuples };
        if (entry->number == place)
            VTKP_TRY(add_item(reader, (struct vtkp_item){
                                          array->holds_ghost_levels ? VTKP_GHOST_NAME : entry->name,
                                          entry->name, place, (enum vtkp_domain)place,
                                          .tuples = tuples[place], .declared = array,
                                          .pieces = holder, .piece_count = 1 }));
    }
    return VTKP_OK;
}

static int add_field_items(vtkp_reader *reader, const struct vtkp_input_file *file)
{
    struct vtkp_piece *holder = &reader->field_pieces[file != reader->file];
    *holder = (struct vtkp_piece){ file, .part = &file->whole };
    VTKP_TRY(vtkp_attach_budget(reader, holder));
    return add_named_items(reader, &file->whole, VTKP_FIELD_DATA, holder);
}

/* An empty piece may leave its arrays out, so its declarations count only if it is the last piece
 * and no other is left to ask. */
static bool may_declare(const vtkp_reader *reader, int64_t piece)
{
    return vtkp_piece_at(reader, piece)->points > 0 || piece + 1 == vtkp_piece_total(reader);
}

/* Adds an array of the geometry, with the type that it has in the first piece that declares it. The
 * ids of several pieces get 64 bits, since joining them shifts them. */
static int add_geometry_item(vtkp_reader *reader, const char *name, enum vtkp_domain domain,
                             int list, int64_t tuples)
{
    static const struct vtkp_declaration reals = { .type = VTKP_FLOAT32, .components = 1 },
                                         bytes = { .type = VTKP_UINT8, .components = 1 },
                                         ids = { .type = VTKP_INT64, .components = 1 };
    const char *slash = strchr(name, '/');
    struct vtkp_item item = { name, slash ? slash + 1 : name, VTKP_GEOMETRY, domain,
                              list, .tuples = tuples };
    for (int64_t i = 0; i < vtkp_piece_total(reader) && !item.declared; i++)
        if (may_declare(reader, i))
            item.declared = vtkp_find_in_piece(&item, vtkp_piece_at(reader, i));
    if (domain == VTKP_OF_FACES && !item.declared)
        return VTKP_OK;
    bool holds_ids = domain >= VTKP_OF_IDS && domain != VTKP_OF_TYPES;
    if (!item.declared || domain == VTKP_OF_FACES || (holds_ids && vtkp_piece_total(reader) > 1))
        item.declared = holds_ids ? &ids : domain == VTKP_OF_TYPES ? &bytes : &reals;
    return add_item(reader, item);
}

static int add_geometry_items(vtkp_reader *reader)
{
    static const char *const axes[] = { "x", "y", "z" };
    static const char *const lists[][2] = { { "connectivity", "offsets" },
                                            { "verts/connectivity", "verts/offsets" },
                                            { "lines/connectivity", "lines/offsets" },
                                            { "polys/connectivity", "polys/offsets" },
                                            { "strips/connectivity", "strips/offsets" } };
    const struct vtkp_kind *kind = reader->kind;
    if (kind->flags & VTKP_HAS_POINTS)
        VTKP_TRY(add_geometry_item(reader, "points", VTKP_OF_POINTS, 0, reader->points));
    for (int axis = 0; kind->flags & VTKP_HAS_COORDINATES && axis < 3; axis++)
        VTKP_TRY(add_geometry_item(reader, axes[axis], VTKP_OF_AXIS, axis,
                                   vtkp_points_along(reader->whole, axis)));
    for (int list = 0; list < kind->cell_lists; list++) {
        int64_t cells = reader->list_cells[list];
        if (cells == 0)
            continue;
        const char *const *names = lists[kind->cell_lists > 1 ? 1 + list : 0];
        VTKP_TRY(add_geometry_item(reader, names[0], VTKP_OF_IDS, list, VTKP_UNKNOWN));
        VTKP_TRY(add_geometry_item(reader, names[1], VTKP_OF_OFFSETS, list, cells));
    }
    if (kind->cell_lists != 1 || reader->cells == 0)
        return VTKP_OK;
    VTKP_TRY(add_geometry_item(reader, "types", VTKP_OF_TYPES, 0, reader->cells));
    return add_geometry_item(reader, "faces", VTKP_OF_FACES, 0, VTKP_UNKNOWN);
}

/* A parallel index declares the arrays. Otherwise the first piece with points does. */
int vtkp_list_items(vtkp_reader *reader)
{
    const struct vtkp_part *declaring = &reader->file->whole;
    for (int64_t i = vtkp_piece_total(reader); reader->form == VTKP_SERIAL && i-- > 0;)
        declaring = may_declare(reader, i) ? vtkp_piece_at(reader, i)->part : declaring;
    VTKP_TRY(add_named_items(reader, declaring, VTKP_POINT_DATA, NULL));
    VTKP_TRY(add_named_items(reader, declaring, VTKP_CELL_DATA, NULL));
    VTKP_TRY(add_field_items(reader, reader->file));
    if (reader->form == VTKP_PARALLEL && vtkp_piece_total(reader) > 0)
        VTKP_TRY(add_field_items(reader, vtkp_piece_at(reader, 0)->file));
    return reader->kind ? add_geometry_items(reader) : VTKP_OK;
}

struct vtkp_item *vtkp_item_called(const vtkp_reader *reader, int place, const char *name)
{
    const struct vtkp_map_entry *entry = vtkp_map_find(&reader->item_names, place, name);
    return entry ? vtkp_item_at(reader, entry->position) : NULL;
}

int64_t vtkp_find_array(vtkp_reader *reader, int place, const char *name)
{
    if (!reader)
        return -1;
    const struct vtkp_map_entry *entry =
        name ? vtkp_map_find(&reader->item_names, place, name) : NULL;
    int64_t array = entry ? entry->position : -1;
    if (array < 0) {
        bool is_place = place >= 0 && place < VTKP_PLACES;
        vtkp_set_error(&reader->missing, VTKP_ERROR_ARGUMENT,
                       "%s '%.200s': there is no such array%s",
                       is_place ? vtkp_place_nouns[place] : "unknown place", name ? name : "",
                       reader->kind ? "" : "; open one of the file's parts");
        (void)vtkp_check_item(reader, array);
    }
    return array;
}

int vtkp_check_item(const vtkp_reader *reader, int64_t array)
{
    if (array == -1 && reader->missing.status != VTKP_OK)
        return VTKP_REFUSE(&reader->context->error, "%s: %s", reader->file->name,
                           reader->missing.message);
    if (array < 0 || array >= vtkp_item_total(reader))
        return VTKP_REFUSE(&reader->context->error, "%s: no array %" PRId64 " among %" PRId64,
                           reader->file->name, array, vtkp_item_total(reader));
    return VTKP_OK;
}

struct vtkp_rounding vtkp_recorded_loss(const struct vtkp_item *item)
{
    struct vtkp_rounding worst = { .mode = 0 };
    for (int64_t i = 0; i < item->piece_count; i++) {
        const struct vtkp_declaration *array = vtkp_find_in_piece(item, item->pieces + i);
        if (array && (!worst.mode || vtkp_is_before(worst.max_error, array->rounding.max_error)))
            worst = array->rounding;
    }
    return worst;
}
