#include "read/walk.h"

#include <stdio.h>

#include "io/path.h"

/* The outcome of opening a file. Few files are met twice, so a reader stays open only from the
 * second visit on. */
struct visit {
    vtkp_reader *reader;
    const char *failure;
    int status;
};

/* A serial file is the same dataset under any name, but an index only within one folder. */
enum { ANYWHERE, IN_FOLDER, KEYS };
enum { LONGEST_KEY = 4 * 17 };

struct vtkp_walk vtkp_begin_walk(vtkp_reader *top)
{
    top->budget->covers_parts = true;
    return (struct vtkp_walk){ .arena.allocator = &top->context->allocator };
}

/* Gives the identities of the part's file and of its folder. */
static int identify(const vtkp_reader *index, int64_t part, struct vtkp_identity identities[KEYS])
{
    struct vtkp_buffer name = { .allocator = &index->context->allocator }, path = name;
    int status = vtkp_find_listed(index->file, index->parts[part].path, &name, &path,
                                  &index->context->error);
    if (status == VTKP_OK) {
        identities[ANYWHERE] = vtkp_identify(vtkp_text_of(&path));
        path.bytes[vtkp_folder_length(vtkp_text_of(&path))] = '\0';
        identities[IN_FOLDER] = vtkp_identify(vtkp_text_of(&path));
    }
    vtkp_buffer_free(&name);
    vtkp_buffer_free(&path);
    return status;
}

static int first_visit(struct vtkp_walk *walk, vtkp_reader *index, int64_t part,
                       char keys[KEYS][LONGEST_KEY], vtkp_reader **contents)
{
    struct vtkp_error *error = &index->context->error;
    int status = vtkp_reader_open_part(index, part, contents);
    if (status == VTKP_OK ? !(*contents)->kind : status != VTKP_ERROR_DATA)
        return status;
    int key = status == VTKP_OK && (*contents)->form == VTKP_SERIAL ? ANYWHERE : IN_FOLDER;
    const char *failure = status != VTKP_OK ? vtkp_arena_string(&walk->arena, error->message) : "";
    struct visit *visit = vtkp_arena_take(&walk->arena, sizeof *visit);
    struct vtkp_map_entry *entry =
        failure && visit ? vtkp_map_add_copy(&walk->files, &walk->arena, key, keys[key]) : NULL;
    if (!entry) {
        vtkp_reader_close(*contents);
        *contents = NULL;
        return VTKP_OUT_OF_MEMORY(error);
    }
    *visit = (struct visit){ NULL, failure, status };
    entry->value = visit;
    return status;
}

static int second_visit(struct visit *visit, vtkp_reader *index, int64_t part)
{
    /* A part that counts as opened before gets a budget of its own. That is safe, as reading each
     * file at most twice keeps the work linear. */
    index->parts[part].was_opened = true;
    VTKP_TRY(vtkp_reader_open_part(index, part, &visit->reader));
    visit->reader->visits = 1;
    /* The reader keeps its indexes alive. Their files are closed, or many such readers would use up
     * the descriptors. */
    for (vtkp_reader *held = visit->reader; held->parent; held = held->parent)
        vtkp_close_input(&held->own_file->input);
    return VTKP_OK;
}

static int later_visit(struct visit *visit, vtkp_reader *index, int64_t part,
                       vtkp_reader **contents)
{
    struct vtkp_error *error = &index->context->error;
    if (visit->status != VTKP_OK)
        return VTKP_FAIL(error, visit->status, "%s", visit->failure);
    if (!visit->reader)
        VTKP_TRY(second_visit(visit, index, part));
    vtkp_reader *reader = visit->reader;
    /* The caller may go through the arrays again, and print their names. */
    int64_t cost = VTKP_PRICE_OF_ELEMENT;
    for (int64_t i = 0; i < vtkp_item_total(reader); i++) {
        const struct vtkp_item *item = vtkp_item_at(reader, i);
        cost += VTKP_PRICE_OF_ELEMENT + VTKP_PRICE_OF_STEP * (int64_t)strlen(item->name) +
                item->piece_count;
    }
    VTKP_TRY(vtkp_blame(error, vtkp_spend(index->budget, cost, 1, error), "%s", index->file->name));
    reader->visits++;
    reader->holders++;
    *contents = reader;
    return VTKP_OK;
}

int vtkp_walk_to_part(struct vtkp_walk *walk, vtkp_reader *index, int64_t part,
                      vtkp_reader **contents)
{
    struct vtkp_identity identities[KEYS];
    char keys[KEYS][LONGEST_KEY];
    *contents = NULL;
    if (index->file->backend->describe_part)
        return vtkp_reader_open_part(index, part, contents);
    VTKP_TRY(identify(index, part, identities));
    if (identities[ANYWHERE].inode == 0)
        return vtkp_reader_open_part(index, part, contents);
    for (int key = ANYWHERE; key < KEYS; key++) {
        (void)snprintf(keys[key], LONGEST_KEY, "%" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64,
                       identities[ANYWHERE].device, identities[ANYWHERE].inode,
                       identities[key].device, identities[key].inode);
        const struct vtkp_map_entry *entry = vtkp_map_find(&walk->files, key, keys[key]);
        if (entry)
            return later_visit(entry->value, index, part, contents);
    }
    return first_visit(walk, index, part, keys, contents);
}

void vtkp_end_walk(struct vtkp_walk *walk)
{
    for (const struct vtkp_map_entry *entry = walk->files.first; entry; entry = entry->next)
        vtkp_reader_close(((struct visit *)entry->value)->reader);
    vtkp_arena_free(&walk->arena);
}
