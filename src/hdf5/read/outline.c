#include "hdf5/read/outline.h"

#include <stdlib.h>

#include "hdf5/read/groups.h"

/* This is the limit of XML too. It also ends a circle of links. */
enum { MOST_DEPTH = 128 };

/* Returns whether the block is a dataset. */
static bool add_block(struct vtkp_h5_session *session, const char *path,
                      struct vtkp_h5_listed_block block)
{
    struct vtkp_buffer *outline = &session->file->outline;
    if (vtkp_h5_get_text(session, session->file->id, path, "Type"))
        block.group = vtkp_h5_keep_text(session, path);
    if (vtkp_h5_can_afford(session, (int64_t)(outline->size / sizeof block), VTKP_PRICE_OF_ELEMENT,
                           "blocks"))
        vtkp_append(outline, &block, sizeof block);
    vtkp_h5_need(session, outline->has_failed ? NULL : outline);
    return block.group != NULL;
}

/* A link always leads to a leaf. A leaf without a Type is empty, although it may have steps. */
static bool is_link(struct vtkp_h5_session *session, const char *path)
{
    H5L_info_t link;
    return vtkp_h5_try(session, H5Lget_info(session->file->id, path, &link, H5P_DEFAULT)) < 0 ||
           link.type != H5L_TYPE_HARD;
}

/* A dataset is reached through its link, so one that is linked twice counts as two. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_assembly(struct vtkp_h5_session *session, const char *group, int depth)
{
    if (depth == MOST_DEPTH)
        VTKP_H5_FAIL(session, VTKP_ERROR_UNSUPPORTED,
                     "its Assembly nests more than %d deep, or includes itself", MOST_DEPTH);
    for (const struct vtkp_h5_name *name = vtkp_h5_names(session, group, true);
         name && vtkp_h5_ok(session); name = name->next) {
        const char *path = vtkp_h5_print(session, "%s/%s", group, name->text);
        if (!add_block(session, path,
                       (struct vtkp_h5_listed_block){ name->text, .depth = depth }) &&
            !is_link(session, path))
            add_assembly(session, path, depth + 1);
    }
}

static int compare_indices(const void *a, const void *b)
{
    const struct vtkp_h5_listed_block *first = a, *second = b;
    return first->index != second->index ? (first->index > second->index ? 1 : -1)
                                         : strcmp(first->name, second->name);
}

/* The datasets of a collection are a flat list, of which its Assembly is only a view. */
static void add_collection(struct vtkp_h5_session *session, const char *root)
{
    struct vtkp_buffer *outline = &session->file->outline;
    for (const struct vtkp_h5_name *name = vtkp_h5_names(session, root, true); name;
         name = name->next) {
        if (strcmp(name->text, "Assembly") == 0 || strcmp(name->text, "FieldData") == 0 ||
            strcmp(name->text, "Steps") == 0)
            continue;
        const char *path = vtkp_h5_print(session, "%s/%s", root, name->text);
        struct vtkp_h5_listed_block block = { .name = name->text };
        vtkp_h5_get_integers(session, path, "Index", &block.index, 1);
        add_block(session, path, block);
    }
    if (outline->size > 0)
        qsort(outline->bytes, outline->size / sizeof(struct vtkp_h5_listed_block),
              sizeof(struct vtkp_h5_listed_block), compare_indices);
}

const struct vtkp_h5_listed_block *vtkp_h5_outline(struct vtkp_h5_session *session,
                                                   const char *root, bool is_collection,
                                                   int64_t *count)
{
    const struct vtkp_buffer *outline = &session->file->outline;
    const char *assembly = vtkp_h5_print(session, "%s/Assembly", root);
    if (outline->size == 0 && is_collection)
        add_collection(session, root);
    else if (outline->size == 0 && vtkp_h5_exists(session, assembly))
        add_assembly(session, assembly, 0);
    else if (outline->size == 0)
        VTKP_H5_DAMAGED(session, "%s: it lacks the group 'Assembly'", root);
    *count =
        vtkp_h5_ok(session) ? (int64_t)(outline->size / sizeof(struct vtkp_h5_listed_block)) : 0;
    return (const void *)outline->bytes;
}
