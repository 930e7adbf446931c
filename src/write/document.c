#include "write/document.h"

#include "dataset/faces.h"

static void add_entry(struct vtkp_document *document, int place, const char *name,
                      struct vtkp_named_array *array, struct vtkp_source source)
{
    struct vtkp_contents *contents = &document->contents;
    document->arrays[contents->count] = array;
    contents->entries[contents->count++].input =
        (struct vtkp_array_input){ source,
                                   vtkp_place_nouns[place],
                                   name,
                                   place,
                                   vtkp_option(&array->options, VTKP_OPT_STATIC) ? &array->cache
                                                                                 : NULL,
                                   .earlier_loss = array->earlier_loss,
                                   .encoded = array->encoded,
                                   .is_shared = array->shared };
}

static void add_arrays(struct vtkp_document *document, int place, int64_t count)
{
    const struct vtkp_settings *settings = &document->contents.settings;
    for (int64_t i = 0; i < count; i++) {
        struct vtkp_named_array *array = vtkp_array_at(document->dataset, place, i);
        if (place == VTKP_FIELD_DATA && document->time && strcmp(array->name, VTKP_TIME_NAME) == 0)
            continue;
        struct vtkp_source source =
            vtkp_source_of(document->dataset, place, array, settings->store);
        source.rounding =
            vtkp_rounding_of(array, place, document->call.options, settings->method.cpu);
        add_entry(document, place, array->name, array, source);
    }
}

static void add_cell_parts(struct vtkp_document *document, int list, int first)
{
    const struct vtkp_topology *topology = &document->topologies[list];
    for (int part = first; part < vtkp_parts_in_file(document->dataset, topology); part++)
        add_entry(document, VTKP_GEOMETRY, vtkp_cell_part_names[part],
                  vtkp_cell_part(document->dataset, list, part), vtkp_cell_source(topology, part));
}

void vtkp_add_placeholder_faces(struct vtkp_document *document)
{
    document->topologies[0].has_placeholder_faces = true;
    add_cell_parts(document, 0, VTKP_FACES);
}

void vtkp_drop_fields(struct vtkp_document *document)
{
    struct vtkp_contents *contents = &document->contents;
    contents->count -= document->field_count;
    for (int64_t i = 0; i < contents->count; i++) {
        contents->entries[i] = contents->entries[document->field_count + i];
        document->arrays[i] = document->arrays[document->field_count + i];
    }
    document->field_count = 0;
}

static void add_all(struct vtkp_document *document)
{
    const vtkp_dataset *dataset = document->dataset;
    add_arrays(document, VTKP_FIELD_DATA, vtkp_array_count(dataset, VTKP_FIELD_DATA));
    document->field_count = document->contents.count;
    for (int place = VTKP_POINT_DATA; place <= VTKP_CELL_DATA; place++)
        add_arrays(document, place, vtkp_array_count(dataset, place));
    int arrays;
    if (vtkp_geometry_element(dataset, &arrays))
        add_arrays(document, VTKP_GEOMETRY, arrays);
    for (int list = 0; list < dataset->kind->cell_lists; list++) {
        document->topologies[list] = vtkp_topology_of(dataset, list);
        add_cell_parts(document, list, 0);
    }
}

int vtkp_open_document(struct vtkp_document *document, vtkp_context *context, struct vtkp_call call,
                       const vtkp_dataset *dataset, const struct vtkp_settings *settings,
                       const double *time)
{
    *document = (struct vtkp_document){ context, call, dataset, .contents.settings = *settings };
    int64_t arrays = 0;
    for (int place = 0; place < VTKP_PLACES; place++)
        arrays += vtkp_array_count(dataset, place);
    document->contents.entries =
        vtkp_allocate_zeros(&context->allocator, arrays, sizeof(struct vtkp_entry));
    document->arrays = vtkp_allocate_zeros(&context->allocator, arrays, sizeof(void *));
    if (!document->contents.entries || !document->arrays)
        return VTKP_OUT_OF_MEMORY(&context->error);
    document->time = time || !dataset->has_time ? time : &dataset->time;
    add_all(document);
    for (int list = 0; list < dataset->kind->cell_lists; list++)
        VTKP_TRY(
            vtkp_watch_topology(&document->topologies[list], &context->allocator, &context->error));
    return vtkp_find_higher_order_hexahedra(&document->topologies[0], &document->needs_new_version,
                                            &context->error);
}

int vtkp_index_faces(struct vtkp_document *document, bool is_planned)
{
    struct vtkp_topology *topology = &document->topologies[0];
    const struct vtkp_contents *contents = &document->contents;
    bool is_needed = false;
    for (int64_t i = 0; topology->faces && i < contents->count; i++) {
        const struct vtkp_entry *entry = &contents->entries[i];
        if (entry->input.source.fetch == vtkp_fetch_faces ||
            entry->input.source.fetch == vtkp_fetch_face_offsets)
            is_needed |= is_planned ? !entry->plan.is_cached : contents->settings.sink_cost > 0;
    }
    return is_needed && !topology->face_marks
               ? vtkp_mark_faces(topology, document->call.allocator, document->call.error)
               : VTKP_OK;
}

bool vtkp_explain_bad_cell(const struct vtkp_document *document)
{
    struct vtkp_error *error = &document->context->error;
    const struct vtkp_kind *kind = document->dataset->kind;
    for (int list = 0; list < kind->cell_lists; list++)
        if (vtkp_find_bad_cell(&document->topologies[list], error) != VTKP_OK) {
            if (kind->cell_lists > 1)
                vtkp_blame(error, VTKP_ERROR_DATA, "%s", kind->list_names[list]);
            return true;
        }
    return false;
}

void vtkp_close_document(struct vtkp_document *document)
{
    vtkp_context *context = document->context;
    vtkp_release(&context->allocator, document->contents.entries);
    vtkp_release(&context->allocator, document->arrays);
    vtkp_release(&context->allocator, document->chunked);
    for (int list = 0; list < VTKP_MOST_CELL_LISTS; list++)
        vtkp_free_topology(&document->topologies[list], &context->allocator);
}
