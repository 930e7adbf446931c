#include "hdf5/scene.h"

#include <stdio.h>

#include "base/number.h"
#include "dataset/composite.h"
#include "read/load.h"
#include "read/reader.h"

/* So many files of a scene stay open, which is well below the usual limit of descriptors. Further
 * ones are opened again for each read, and so must not change, as a running series does. */
enum { MOST_OPEN_FILES = 64 };

/* A block without a reader holds the deeper ones that follow it, or is empty. */
struct block {
    vtkp_reader *reader;
    vtkp_reader *index; /* If it is not NULL, it is the file that lists the deeper blocks. */
    const char *name;
    int64_t depth;  /* The root has 0. */
    int64_t offset; /* Its arrays that are left for later start here in the shared memory. */
};

static vtkp_reader *file_of(const struct block *block)
{
    return block->reader ? block->reader : block->index;
}

struct vtkp_scene vtkp_empty_scene(vtkp_context *context)
{
    const struct vtkp_buffer empty = { .allocator = &context->allocator };
    return (struct vtkp_scene){ context, empty, empty, empty, NULL, NULL, false };
}

void vtkp_free_scene(struct vtkp_scene *scene)
{
    vtkp_dataset_destroy(scene->dataset);
    for (size_t at = scene->readers.size; at > 0; at -= sizeof(void *))
        vtkp_reader_close(VTKP_LOAD_AS(void *, scene->readers.bytes + at - sizeof(void *)));
    vtkp_buffer_free(&scene->blocks);
    vtkp_buffer_free(&scene->leaves);
    vtkp_buffer_free(&scene->readers);
}

int vtkp_open_in_scene(struct vtkp_scene *scene, vtkp_reader *index, int64_t part,
                       vtkp_reader **reader)
{
    if (!vtkp_buffer_reserve(&scene->readers, sizeof(void *)))
        return VTKP_OUT_OF_MEMORY(&scene->context->error);
    VTKP_TRY(vtkp_reader_open_part(index, part, reader));
    vtkp_append(&scene->readers, reader, sizeof(void *));
    if (scene->readers.size / sizeof(void *) > MOST_OPEN_FILES)
        vtkp_set_input_aside(&(*reader)->own_file->input);
    return VTKP_OK;
}

static int add_block(struct vtkp_scene *scene, struct block block)
{
    vtkp_append(&scene->blocks, &block, sizeof block);
    if (block.reader)
        vtkp_append(&scene->leaves, &block.reader, sizeof(void *));
    VTKP_TRY(vtkp_buffer_status(&scene->leaves, &scene->context->error));
    return vtkp_buffer_status(&scene->blocks, &scene->context->error);
}

int vtkp_add_to_scene(struct vtkp_scene *scene, vtkp_reader *reader, const char *name)
{
    const int64_t depth = name != NULL;
    const bool is_amr = !name && vtkp_is_amr_file(reader);
    scene->amr = !name && vtkp_states_levels(reader) ? reader : NULL;
    scene->is_odd_amr = is_amr && !scene->amr;
    if (name && scene->blocks.size == 0)
        VTKP_TRY(add_block(scene, (struct block){ .depth = 0 }));
    VTKP_TRY(add_block(scene, (struct block){ reader->kind ? reader : NULL,
                                              reader->kind ? NULL : reader, name, depth, 0 }));
    for (int64_t part = 0; !reader->kind && part < vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0);
         part++) {
        struct block block = { NULL, NULL, vtkp_query_text(reader, VTKP_QUERY_PART_NAME, part),
                               depth + 1 + vtkp_query_int(reader, VTKP_QUERY_PART_DEPTH, part), 0 };
        if (vtkp_query_text(reader, VTKP_QUERY_PART_FILE, part))
            VTKP_TRY(vtkp_open_in_scene(scene, reader, part, &block.reader));
        VTKP_TRY(add_block(scene, block));
    }
    return VTKP_OK;
}

/* Adds a block under a unique name, since a file may leave its blocks unnamed or repeat a name. */
static int add_under_own_name(vtkp_dataset *multiblock, const char *name, vtkp_dataset *block,
                              struct vtkp_error *error)
{
    struct vtkp_buffer own = { .allocator = &multiblock->allocator };
    vtkp_print(&own, "%s", name && *name ? name : "Block");
    for (bool is_taken = !name || !*name;
         !own.has_failed &&
         (is_taken || vtkp_name_list_find(&multiblock->composite->names, vtkp_text_of(&own)));
         is_taken = false)
        vtkp_print(&own, " %" PRId64, vtkp_child_count(multiblock));
    int status = vtkp_buffer_status(&own, error);
    if (status == VTKP_OK &&
        (status = vtkp_multiblock_add(multiblock, vtkp_text_of(&own), block)) != VTKP_OK)
        *error = multiblock->error;
    vtkp_buffer_free(&own);
    return status;
}

static int load_block(const struct vtkp_scene *scene, const struct block *block, bool holds_others,
                      const uint8_t *shared, vtkp_dataset **dataset)
{
    if (!block->reader)
        return (holds_others ? vtkp_multiblock_create : vtkp_pieces_create)(scene->context,
                                                                            dataset);
    VTKP_TRY(vtkp_read_dataset_deferring(block->reader, shared ? shared + block->offset : NULL,
                                         dataset));
    /* A static array gets a digest, and so is compared with that of the step before. */
    for (int place = 0; shared && place < VTKP_GEOMETRY; place++)
        vtkp_set_array_int(*dataset, place, NULL, VTKP_OPT_STATIC, 1);
    return VTKP_OK;
}

/* Sizes the buffer for deferred arrays. Blocks are stored one after another, so each can use it
 * from the start, but the boxes of a level are stored together and lie side by side. Rounding up
 * aligns each box, and keeps the address of an empty array within the buffer. */
static int share_memory(struct vtkp_scene *scene, struct vtkp_buffer *shared)
{
    struct block *blocks = (void *)scene->blocks.bytes;
    int64_t size = 0, offset = 0;
    for (size_t i = 0; i < scene->blocks.size / sizeof *blocks; i++) {
        int64_t own = 0;
        VTKP_TRY(blocks[i].reader ? vtkp_size_deferred(blocks[i].reader, &own) : VTKP_OK);
        blocks[i].offset = offset = scene->amr && blocks[i].depth > 1 ? offset : 0;
        if (!vtkp_add(offset, (own / 8 + 1) * 8, &offset) || (uint64_t)offset > SIZE_MAX / 2)
            return VTKP_OUT_OF_MEMORY(&scene->context->error);
        size = VTKP_MAX(size, offset);
    }
    if (!vtkp_buffer_reuse(shared, (size_t)size))
        return VTKP_OUT_OF_MEMORY(&scene->context->error);
    shared->size = (size_t)size;
    return VTKP_OK;
}

int vtkp_load_scene(struct vtkp_scene *scene, struct vtkp_buffer *shared)
{
    struct vtkp_error *error = &scene->context->error;
    const struct block *blocks = (const void *)scene->blocks.bytes;
    const size_t count = scene->blocks.size / sizeof *blocks;
    if (shared)
        VTKP_TRY(share_memory(scene, shared));
    vtkp_dataset *holders[VTKP_DEEPEST_BLOCK + 1] = { NULL };
    for (size_t i = 0; i < count; i++) {
        const int64_t depth = blocks[i].depth;
        if (depth > VTKP_DEEPEST_BLOCK || (i > 0 && (depth < 1 || !holders[depth - 1])))
            return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                             "its blocks nest too deeply, or within a file");
        const bool holds_others = i == 0 || (i + 1 < count && blocks[i + 1].depth > depth);
        vtkp_dataset *dataset;
        VTKP_TRY(
            load_block(scene, &blocks[i], holds_others, shared ? shared->bytes : NULL, &dataset));
        holders[depth] = blocks[i].reader ? NULL : dataset;
        if (i == 0) {
            scene->dataset = dataset;
            continue;
        }
        const int status = add_under_own_name(holders[depth - 1], blocks[i].name, dataset, error);
        vtkp_dataset_destroy(dataset);
        VTKP_TRY(status);
    }
    return VTKP_OK;
}

int vtkp_take_scene_time(struct vtkp_scene *scene)
{
    const struct block *blocks = (const void *)scene->blocks.bytes;
    const size_t count = scene->amr ? scene->blocks.size / sizeof *blocks : blocks->index != NULL;
    for (size_t i = 0; i < count && !scene->dataset->has_time; i++) {
        double time;
        if (!file_of(&blocks[i]))
            continue;
        VTKP_TRY(vtkp_read_time_value(file_of(&blocks[i]), &time));
        if (!vtkp_is_nan(time))
            vtkp_set_time(scene->dataset, time);
    }
    return VTKP_OK;
}

int vtkp_add_scene_omissions(const struct vtkp_scene *scene, double time,
                             struct vtkp_h5_omissions *omissions)
{
    const struct block *blocks = (const void *)scene->blocks.bytes;
    for (size_t i = 0; i < scene->blocks.size / sizeof *blocks; i++)
        if (file_of(&blocks[i]))
            VTKP_TRY(vtkp_add_omissions(omissions, file_of(&blocks[i]), time));
    return VTKP_OK;
}

int vtkp_restore_amr(struct vtkp_scene *scene, const struct vtkp_h5_levels *levels)
{
    vtkp_dataset *amr;
    VTKP_TRY(vtkp_make_amr(scene->amr, levels, scene->dataset, &amr));
    vtkp_dataset_destroy(scene->dataset);
    scene->dataset = amr;
    return VTKP_OK;
}
