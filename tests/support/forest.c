#include "forest.h"

#include <unistd.h>

#include "digest.h"

enum { CELLS = 4 };

static const double spacings[] = { 1, 1, 1, 0.5, 0.5, 0.5 };

static vtkp_dataset *make_tile(vtkp_context *maker, int64_t number, int64_t level, double value)
{
    double values[CELLS * CELLS];
    for (size_t i = 0; i < VTKP_COUNT_OF(values); i++)
        values[i] = value + (double)number;
    vtkp_dataset *tile;
    vtkp_image_create(maker, DIMS(CELLS + 1, CELLS + 1, 1), NULL, spacings + 3 * level, &tile);
    vtkp_set_first_index(tile, DIMS(number * CELLS << level, 0, 0));
    vtkp_add_cell_array(tile, "number",
                        VIEW(vtkp_packed(VTKP_FLOAT64, values, VTKP_COUNT_OF(values), 1)));
    /* A tile that still borrows the values has kept an error, and is never read. */
    vtkp_copy_array(tile, VTKP_CELL_DATA, NULL);
    return tile;
}

static void give_block(vtkp_dataset *multiblock, const char *name, vtkp_dataset *block)
{
    vtkp_multiblock_add(multiblock, name, block);
    vtkp_dataset_destroy(block);
}

static vtkp_dataset *make_pieces(vtkp_context *maker, int first, int end, double value)
{
    vtkp_dataset *pieces;
    vtkp_pieces_create(maker, &pieces);
    for (int number = first; number < end; number++) {
        vtkp_dataset *tile = make_tile(maker, number, 0, value);
        vtkp_pieces_add(pieces, tile);
        vtkp_dataset_destroy(tile);
    }
    return pieces;
}

vtkp_dataset *make_composite(vtkp_context *maker, int sort, int first, int end, double value)
{
    vtkp_dataset *composite, *group;
    if (sort == PIECES)
        return make_pieces(maker, first, end, value);
    if (sort == MULTIBLOCK) {
        vtkp_multiblock_create(maker, &composite);
        vtkp_multiblock_create(maker, &group);
        give_block(group, "single", make_pieces(maker, first, VTKP_MIN(end, 1), value));
        give_block(composite, "group", group);
        give_block(composite, "tiles", make_pieces(maker, first, end, value));
        return composite;
    }
    vtkp_amr_create(maker, NULL, 2, spacings, &composite);
    for (int i = 2 * first; i < 2 * end; i++) {
        vtkp_dataset *box = make_tile(maker, i / 2, i % 2, value);
        vtkp_amr_add(composite, i % 2, box);
        vtkp_dataset_destroy(box);
    }
    return composite;
}

uint64_t digest_of_listed(const char *index)
{
    if (access(index, F_OK) != 0)
        return 0;
    const char *attribute = strstr(index, ".p") ? "Source=\"" : "file=\"";
    const char *text = contents_of(index).data;
    uint64_t digest = 1;
    for (const char *name; (name = strstr(text, attribute));) {
        char path[256];
        name += strlen(attribute);
        digest_bytes(&digest, text, name - text);
        text = strchr(name, '"');
        (void)snprintf(path, sizeof path, "%.*s", (int)(text - name), name);
        const struct bytes file = contents_of(path);
        digest_bytes(&digest, file.data, (int64_t)file.size);
    }
    digest_bytes(&digest, text, (int64_t)strlen(text));
    return digest;
}
