#include "write/index/listing.h"

#include <stdlib.h>

#include "base/xml.h"
#include "dataset/amr.h"
#include "dataset/coverage.h"
#include "write/elements.h"
#include "write/index/multiblock.h"
#include "write/index/pieces.h"

struct record {
    int64_t node, level, number; /* They are sorted by these. The number counts over all ranks. */
    int64_t file, has_ghosts;
    int64_t extent[6];
};

/* Grids that VTK joins must cover their box. Separate blocks of a .vtm need not. */
static bool joins_grids(const struct vtkp_spread *spread, int64_t node)
{
    const struct vtkp_outline_node *set = &spread->bundle->outline.nodes[node];
    return set->all_leaves > 1 && set->leaf_kind->flags & VTKP_HAS_EXTENT &&
           (spread->form == VTKP_PIECE_INDEX || vtkp_files_of_node(spread, node) == 1);
}

bool vtkp_needs_listing(const struct vtkp_spread *spread)
{
    return spread->form != VTKP_ONE_FILE || joins_grids(spread, 0);
}

void vtkp_record_leaves(struct vtkp_buffer *records, const struct vtkp_spread *spread)
{
    const struct vtkp_outline *outline = &spread->bundle->outline;
    for (int64_t i = 0; i < outline->leaf_count; i++) {
        const struct vtkp_leaf *leaf = &outline->leaves[i];
        const struct vtkp_outline_node *node = &outline->nodes[leaf->node];
        struct record record = { leaf->node, leaf->level,
                                 node->leaves_before + i - node->first_leaf,
                                 vtkp_share_at(spread, i).number,
                                 .has_ghosts = vtkp_has_ghosts(leaf->dataset) };
        memcpy(record.extent, leaf->extent, sizeof record.extent);
        vtkp_append(records, &record, sizeof record);
    }
}

static int compare_records(const void *first, const void *second)
{
    const struct record *a = first, *b = second;
    int64_t lead = a->node != b->node     ? a->node - b->node
                   : a->level != b->level ? a->level - b->level
                                          : a->number - b->number;
    return (lead > 0) - (lead < 0);
}

struct listing {
    const struct vtkp_spread *spread;
    vtkp_context *context;
    struct vtkp_xml *index;
    const struct record *records;
    int64_t count;
    int64_t *extents; /* It has those of the records end to end. */
    struct vtkp_buffer names;
};

static int check_grids(const struct listing *listing, int64_t first, int64_t count)
{
    vtkp_context *context = listing->context;
    const int64_t *extents = listing->extents + 6 * first;
    int64_t whole[6];
    VTKP_TRY(vtkp_check_coverage(extents, count, whole, &context->allocator, &context->error));
    return listing->records[first].has_ghosts
               ? VTKP_OK
               : vtkp_check_placed(extents, count, whole, &context->error);
}

static int check_nodes(const struct listing *listing)
{
    const struct vtkp_outline *outline = &listing->spread->bundle->outline;
    for (int64_t node = 0, first = 0; node < outline->node_count; node++) {
        const int64_t count = outline->nodes[node].all_leaves;
        if (joins_grids(listing->spread, node))
            VTKP_TRY(vtkp_blame_node(&listing->context->error, check_grids(listing, first, count),
                                     outline, node));
        first += count;
    }
    return VTKP_OK;
}

/* Gives NULL if memory runs out. The name lasts until the next call. */
static const char *name_of_file(struct listing *listing, int64_t node, int64_t number)
{
    listing->names.size = 0;
    vtkp_print_file_name(&listing->names, listing->spread, node, number);
    return listing->names.has_failed ? NULL : vtkp_text_of(&listing->names);
}

/* Leaves the name, with its NUL, and the extent of each entry of a parallel index, and counts them.
 * A structured file whose pieces do not form a box is listed once for each of them. */
static int list_piece_files(struct listing *listing, int64_t *entries)
{
    vtkp_context *context = listing->context;
    for (int64_t first = 0, end = 0; first < listing->count; first = end) {
        const int64_t file = listing->records[first].file;
        while (end < listing->count && listing->records[end].file == file)
            end++;
        int64_t box[6];
        int status = vtkp_check_coverage(listing->extents + 6 * first, end - first, box,
                                         &context->allocator, &context->error);
        if (status != VTKP_OK && status != VTKP_ERROR_DATA)
            return status;
        for (int64_t i = first; i < (status == VTKP_OK ? first + 1 : end); i++) {
            vtkp_print_file_name(&listing->names, listing->spread, 0, file);
            vtkp_append(&listing->names, "", 1);
            memcpy(listing->extents + 6 * (*entries)++,
                   status == VTKP_OK ? box : listing->records[i].extent, sizeof box);
        }
    }
    return vtkp_buffer_status(&listing->names, &context->error);
}

static int print_pieces(struct listing *listing)
{
    vtkp_context *context = listing->context;
    const struct vtkp_document *first = listing->spread->bundle->documents;
    struct vtkp_piece_index index = { context, first->dataset, first->time,
                                      .extents = listing->extents };
    VTKP_TRY(list_piece_files(listing, &index.count));
    const char **files = vtkp_allocate_zeros(&context->allocator, index.count, sizeof *files);
    if (!files)
        return VTKP_OUT_OF_MEMORY(&context->error);
    for (int64_t i = 0; i < index.count; i++)
        files[i] = i == 0 ? vtkp_text_of(&listing->names) : files[i - 1] + strlen(files[i - 1]) + 1;
    index.files = files;
    int status = vtkp_print_piece_index(listing->index, &index);
    vtkp_release(&context->allocator, (void *)files);
    return status;
}

/* VTK gives the cell arrays of a grid without points a negative length, so such a file is left out.
 */
static const char *name_of_block(struct listing *listing, const struct record *leaves,
                                 int64_t count, int64_t file)
{
    const struct vtkp_outline_node *node = &listing->spread->bundle->outline.nodes[leaves->node];
    bool has_points = !(node->leaf_kind->flags & VTKP_HAS_EXTENT);
    for (int64_t i = 0; i < count && !has_points; i++)
        has_points = !vtkp_is_empty_extent(leaves[i].extent);
    return has_points ? name_of_file(listing, leaves->node, file) : NULL;
}

static void print_blocks(struct listing *listing)
{
    const struct vtkp_bundle *bundle = listing->spread->bundle;
    const struct record *leaves = listing->records;
    struct vtkp_tree_printer printer;
    vtkp_begin_tree(&printer, listing->index);
    for (int64_t i = 1; i < bundle->outline.node_count; i++) {
        const struct vtkp_outline_node *node = &bundle->outline.nodes[i];
        const int64_t files = vtkp_files_of_node(listing->spread, i);
        vtkp_print_block(&printer, node->depth - 1,
                         vtkp_is_multiblock(node->dataset) ? VTKP_BLOCK_ELEMENT
                         : files > 1                       ? VTKP_PIECE_ELEMENT
                                                           : VTKP_DATASET_ELEMENT,
                         node->name,
                         files == 1 ? name_of_block(listing, leaves, node->all_leaves, 0) : NULL);
        /* Where a grid has several files, each has one piece. */
        for (int64_t file = 0; files > 1 && file < files; file++)
            vtkp_print_block(&printer, node->depth, VTKP_DATASET_ELEMENT, NULL,
                             name_of_block(listing, leaves + file, 1, file));
        if (files > 0)
            leaves += node->all_leaves;
    }
    vtkp_end_tree(&printer, bundle->time);
}

static void print_box(struct listing *listing, const struct record *box, int64_t number)
{
    struct vtkp_buffer *text = &listing->index->text;
    int64_t cells[6];
    for (int bound = 0; bound < 6; bound++) /* VTK wants 0 to -1 along a flat axis. */
        cells[bound] = box->extent[bound] - bound % 2;
    vtkp_print(text, "      <DataSet index=\"%" PRId64 "\"", number);
    vtkp_integers_attribute(text, "amr_box", cells, 6);
    vtkp_print_file_attribute(listing->index, "file", name_of_file(listing, 0, box->file));
    vtkp_print(text, "/>\n");
}

/* Levels beyond the finest box are left out. */
static void print_levels(struct listing *listing)
{
    static const char *const planes[] = { "XYZ", "YZ", "XZ", "XY" };
    const struct vtkp_bundle *bundle = listing->spread->bundle;
    const vtkp_dataset *amr = bundle->outline.nodes->dataset;
    const struct record *box = listing->records, *end = box + listing->count;
    struct vtkp_buffer *text = &listing->index->text;
    vtkp_print(text, VTKP_XML_DECLARATION "<VTKFile type=\"vtkOverlappingAMR\" version=\"1.1\" "
                                          "byte_order=\"LittleEndian\">\n  <vtkOverlappingAMR");
    vtkp_reals_attribute(text, "origin", amr->origin, 3);
    vtkp_print(text, " grid_description=\"%s\">\n", planes[vtkp_flat_axis(box->extent) + 1]);
    for (int level = 0; box < end; level++) {
        vtkp_print(text, "    <Block level=\"%d\"", level);
        vtkp_reals_attribute(text, "spacing", amr->composite->levels[level].spacing, 3);
        vtkp_print(text, ">\n");
        for (int64_t number = 0; box < end && box->level == level; box++)
            print_box(listing, box, number++);
        vtkp_print(text, "    </Block>\n");
    }
    vtkp_print(text, "  </vtkOverlappingAMR>\n");
    vtkp_end_composite_index(text, bundle->time);
}

static int check_and_print(struct listing *listing)
{
    for (int64_t i = 0; i < listing->count; i++)
        memcpy(listing->extents + 6 * i, listing->records[i].extent, sizeof(int64_t[6]));
    VTKP_TRY(check_nodes(listing));
    if (listing->spread->form == VTKP_PIECE_INDEX)
        return print_pieces(listing);
    if (listing->spread->form == VTKP_BLOCK_INDEX)
        print_blocks(listing);
    if (listing->spread->form == VTKP_BOX_INDEX)
        print_levels(listing);
    VTKP_TRY(vtkp_buffer_status(&listing->names, &listing->context->error));
    return vtkp_xml_status(listing->index, &listing->context->error);
}

int vtkp_list_leaves(const struct vtkp_spread *spread, struct vtkp_buffer *records,
                     struct vtkp_xml *index)
{
    vtkp_context *context = spread->bundle->context;
    VTKP_TRY(vtkp_buffer_status(records, &context->error));
    const int64_t count = (int64_t)(records->size / sizeof(struct record));
    if (count > 0)
        qsort(records->bytes, (size_t)count, sizeof(struct record), compare_records);
    struct listing listing = { spread,
                               context,
                               index,
                               (const void *)records->bytes,
                               count,
                               vtkp_allocate_zeros(&context->allocator, count, sizeof(int64_t[6])),
                               .names.allocator = &context->allocator };
    int status = listing.extents ? check_and_print(&listing) : VTKP_OUT_OF_MEMORY(&context->error);
    vtkp_release(&context->allocator, listing.extents);
    vtkp_buffer_free(&listing.names);
    return status;
}
