/* Datasets that hold others: what they take, who owns what, and how they are laid out. */
#include <math.h>

#include "dataset/outline.h"
#include "harness.h"
#include "ledger.h"

#define REALS(...) ((const double[]){ __VA_ARGS__ })

static const double spacings[] = { 1, 1, 1, 0.5, 0.5, 0.5, 0.125, 0.125, 0.125 };

static vtkp_dataset *made_by(int (*create)(vtkp_context *, vtkp_dataset **))
{
    vtkp_dataset *dataset;
    ASSERT_OK(create(context, &dataset));
    return owned(dataset);
}

static vtkp_dataset *image(const int64_t dims[3], const double origin[3], double spacing)
{
    vtkp_dataset *made;
    ASSERT_OK(vtkp_image_create(context, dims, origin, REALS(spacing, spacing, spacing), &made));
    return owned(made);
}

static vtkp_dataset *cube(void)
{
    return image(DIMS(3, 3, 3), NULL, 1);
}

static vtkp_dataset *three_levels(void)
{
    vtkp_dataset *amr;
    ASSERT_OK(vtkp_amr_create(context, REALS(10, 20, 30), 3, spacings, &amr));
    return owned(amr);
}

static int check(const vtkp_dataset *dataset)
{
    struct vtkp_outline outline;
    int status = vtkp_make_outline(&outline, context, dataset);
    vtkp_free_outline(&outline, &context->allocator);
    return status;
}

/* The call's error must stick, and be gone once it is cleared. */
static void assert_sticks(vtkp_dataset *dataset, int status, const char *words)
{
    assert_int_not_equal(status, VTKP_OK);
    ASSERT_FAILS(vtkp_write(context, dataset, "out"), status, words);
    vtkp_dataset_clear_error(dataset);
    ASSERT_OK(check(dataset));
}

TEST(an_outline_lists_blocks_depth_first)
{
    vtkp_dataset *root = made_by(vtkp_multiblock_create), *inner = made_by(vtkp_multiblock_create);
    vtkp_dataset *tiles = made_by(vtkp_pieces_create), *last = cube();
    ASSERT_OK(vtkp_multiblock_add(root, "inner", inner));
    ASSERT_OK(vtkp_multiblock_add(root, "last", last));
    ASSERT_OK(vtkp_multiblock_add(inner, "none", made_by(vtkp_pieces_create)));
    ASSERT_OK(vtkp_multiblock_add(inner, "tiles", tiles));
    ASSERT_OK(vtkp_pieces_add(tiles, cube()));
    ASSERT_OK(vtkp_pieces_add(tiles, cube()));
    struct vtkp_outline outline;
    ASSERT_OK(vtkp_make_outline(&outline, context, root));
    const int64_t expected[][4] = {
        { -1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 1, 2, 0, 0 }, { 1, 2, 0, 2 }, { 0, 1, 2, 1 }
    };
    assert_int_equal(outline.node_count, VTKP_COUNT_OF(expected));
    for (int i = 0; i < outline.node_count; i++) {
        const struct vtkp_outline_node *node = &outline.nodes[i];
        const int64_t found[] = { node->parent, node->depth, node->first_leaf, node->leaf_count };
        assert_memory_equal(found, expected[i], sizeof found);
    }
    assert_ptr_equal(outline.leaves[2].dataset, last);
    vtkp_free_outline(&outline, &context->allocator);

    vtkp_set_time(last, (double)NAN);
    ASSERT_REFUSED(check(root), "block 'last': the time");
    vtkp_dataset_clear_error(last);
    ASSERT_OK(vtkp_pieces_add(tiles, last));
    ASSERT_REFUSED(check(root), "block 'last': the same dataset");
    vtkp_set_ghost_layers(vtkp_child_at(tiles, 1)->dataset, -1);
    ASSERT_REFUSED(check(root), "block 'inner': block 'tiles': piece 1: the number of ghost");
}

TEST(boxes_are_placed_by_their_origin_or_their_first_index)
{
    vtkp_dataset *amr = three_levels(), *indexed = image(DIMS(5, 3, 1), REALS(10, 20, 30), 0.5);
    ASSERT_OK(vtkp_amr_add(amr, 2, image(DIMS(2, 3, 1), REALS(9, 20.5, 30), 0.125)));
    ASSERT_OK(vtkp_amr_add(amr, 1, indexed));
    ASSERT_OK(vtkp_set_first_index(indexed, DIMS(6, 2, 0)));
    struct vtkp_outline outline;
    ASSERT_OK(vtkp_make_outline(&outline, context, amr));
    assert_memory_equal(outline.leaves[0].extent, DIMS(6, 10, 2, 4, 0, 0), 6 * sizeof(int64_t));
    assert_memory_equal(outline.leaves[1].extent, DIMS(-8, -7, 4, 6, 0, 0), 6 * sizeof(int64_t));
    vtkp_free_outline(&outline, &context->allocator);
    ASSERT_OK(vtkp_set_first_index(indexed, DIMS(6, 2, 2)));
    ASSERT_REFUSED(check(amr), "box 0 of level 1: its corner along z is 31, but the plane");
}

TEST(a_box_that_does_not_fit_is_refused_by_its_number)
{
    vtkp_dataset *amr = three_levels(), *turned = cube();
    const double *origin = REALS(10, 20, 30);
    ASSERT_OK(vtkp_set_direction(turned, REALS(0, 1, 0, 1, 0, 0, 0, 0, 1)));
    ASSERT_OK(vtkp_amr_add(amr, 1, image(DIMS(3, 3, 3), origin, 0.5)));
    assert_sticks(amr, vtkp_amr_add(amr, 1, image(DIMS(3, 3, 3), origin, 1)),
                  "box 1 of level 1: its spacing along x is 1, but the level has 0.5");
    assert_sticks(amr, vtkp_amr_add(amr, 0, image(DIMS(3, 3, 3), REALS(10, 21.25, 30), 1)),
                  "box 0 of level 0: its corner along y is 21.25, but the level's nearest point is "
                  "at 21");
    assert_sticks(amr, vtkp_amr_add(amr, 0, image(DIMS(3, 3, 3), REALS(1e300, 0, 0), 1)), "32-bit");
    assert_sticks(amr, vtkp_amr_add(amr, 0, image(DIMS(3, 1, 1), origin, 1)), "3 x 1 x 1 points");
    assert_sticks(amr, vtkp_amr_add(amr, 0, image(DIMS(3, 3, 0), origin, 1)), "3 x 3 x 0 points");
    assert_sticks(amr, vtkp_amr_add(amr, 0, turned), "direction");
    assert_sticks(amr, vtkp_amr_add(amr, 0, amr), "must be ImageData");
    assert_sticks(amr, vtkp_amr_add(amr, 3, cube()), "no level 3 among 3");
    assert_sticks(amr, vtkp_amr_add(amr, -1, cube()), "no level -1");
}

TEST(levels_must_nest)
{
    vtkp_dataset *amr;
    ASSERT_REFUSED(vtkp_amr_create(context, NULL, 0, spacings, &amr), "from 1 to 32 levels");
    ASSERT_REFUSED(vtkp_amr_create(context, NULL, 1, NULL, &amr), "NULL");
    ASSERT_REFUSED(vtkp_amr_create(context, NULL, 1, REALS(1, 0, 1), &amr), "along y must be pos");
    ASSERT_REFUSED(vtkp_amr_create(context, NULL, 2, REALS(1, 1, 1, 0.4, 0.5, 0.5), &amr),
                   "level 1: the spacing along x");
    ASSERT_REFUSED(vtkp_amr_create(context, NULL, 2, REALS(1, 1, 1, 1, 1, 1), &amr), "no finer");
    ASSERT_REFUSED(vtkp_write(context, amr, "out.vthb"), "no finer");
}

TEST(wrong_parts_and_calls_are_refused)
{
    vtkp_dataset *pieces = made_by(vtkp_pieces_create), *tree = made_by(vtkp_multiblock_create);
    vtkp_dataset *plain = cube(), *inner = made_by(vtkp_multiblock_create), *axes;
    ASSERT_OK(vtkp_rectilinear_create(context, NULL, NULL, NULL, &axes));
    ASSERT_OK(vtkp_pieces_add(pieces, cube()));
    ASSERT_OK(vtkp_multiblock_add(tree, "a", inner));
    assert_sticks(pieces, vtkp_pieces_add(pieces, owned(axes)), "piece 1: it is RectilinearGrid");
    assert_sticks(pieces, vtkp_pieces_add(pieces, pieces), "cannot be a piece");
    assert_sticks(pieces, vtkp_pieces_add(pieces, NULL), "piece 1: the dataset is NULL");
    assert_sticks(pieces, vtkp_multiblock_add(pieces, "a", plain), "is for a multiblock");
    assert_sticks(plain, vtkp_pieces_add(plain, cube()), "not for ImageData");
    assert_sticks(plain, vtkp_remove_parts(plain), "has no parts");
    assert_sticks(tree, vtkp_multiblock_add(tree, "a", plain), "already in use");
    assert_sticks(tree, vtkp_multiblock_add(tree, "", plain), "name");
    assert_sticks(tree, vtkp_multiblock_add(tree, "b", three_levels()), "no AMR");
    assert_sticks(tree, vtkp_multiblock_add(tree, "b", inner), "only one other");
    assert_sticks(tree, vtkp_multiblock_add(tree, "b", tree), "itself");
    assert_sticks(inner, vtkp_multiblock_add(inner, "b", tree), "itself");

    const vtkp_array *one = VIEW(vtkp_packed(VTKP_INT32, "1234", 1, 1));
    assert_sticks(tree, vtkp_add_point_array(tree, "p", one), "on one of its parts");
    assert_sticks(tree, vtkp_add_field_array(tree, "p", one), "on one of its parts");
    assert_sticks(tree, vtkp_set_array_options(tree, VTKP_GEOMETRY, NULL, "static=on"), "parts");
    assert_sticks(tree, vtkp_set_ghost_layers(tree, 1), "parts");
    assert_sticks(tree, vtkp_set_vertex_cells(tree), "no list of cells");
    assert_sticks(tree, vtkp_set_faces(tree, one), "polyhedra");
    assert_sticks(tree, vtkp_set_first_index(tree, DIMS(0, 0, 0)), "no first index");
    ASSERT_REFUSED(vtkp_write_piece_index(context, pieces, 1, (const char *[]){ "a" }, NULL, "i"),
                   "parts");

    ASSERT_REFUSED(vtkp_image_create(context, DIMS(-1, 1, 1), NULL, NULL, &plain), "negative");
    assert_sticks(pieces, vtkp_pieces_add(pieces, plain), "along x is negative");
}

TEST(multiblocks_nest_up_to_a_limit)
{
    vtkp_dataset *top = cube();
    for (int depth = 1; depth <= 10000; depth++) {
        vtkp_dataset *above;
        ASSERT_OK(vtkp_multiblock_create(context, &above));
        ASSERT_OK(vtkp_multiblock_add(above, "below", top));
        if (depth > 1)
            vtkp_dataset_destroy(top);
        top = above;
        assert_int_equal(check(top) == VTKP_OK, depth <= VTKP_DEEPEST_BLOCK);
    }
    vtkp_dataset_destroy(top);
}

TEST(objects_are_destroyed_in_any_order)
{
    enum { OBJECTS = 5, ORDERS = 5 * 4 * 3 * 2 };
    for (int order = 0; order < ORDERS; order++) {
        vtkp_context *counted;
        vtkp_dataset *made[OBJECTS];
        ASSERT_OK(create_counted_context(&counted));
        vtkp_multiblock_create(counted, &made[0]);
        vtkp_multiblock_create(counted, &made[1]);
        vtkp_pieces_create(counted, &made[2]);
        vtkp_amr_create(counted, NULL, 1, spacings, &made[3]);
        vtkp_image_create(counted, DIMS(2, 2, 2), NULL, NULL, &made[4]);
        vtkp_context_destroy(counted);
        ASSERT_OK(vtkp_multiblock_add(made[0], "inner", made[1]));
        ASSERT_OK(vtkp_multiblock_add(made[1], "tiles", made[2]));
        ASSERT_OK(vtkp_pieces_add(made[2], made[4]));
        ASSERT_OK(vtkp_amr_add(made[3], 0, made[4]));
        for (int left = OBJECTS, rest = order; left > 0; rest /= left--) {
            for (int i = 0; i < left; i++)
                ASSERT_OK(check(made[i]));
            vtkp_dataset_destroy(made[rest % left]);
            made[rest % left] = made[left - 1];
        }
        assert_int_equal(ledger.held, 0);
    }
}

RUN_TESTS(LISTED(an_outline_lists_blocks_depth_first),
          LISTED(boxes_are_placed_by_their_origin_or_their_first_index),
          LISTED(a_box_that_does_not_fit_is_refused_by_its_number), LISTED(levels_must_nest),
          LISTED(wrong_parts_and_calls_are_refused), LISTED(multiblocks_nest_up_to_a_limit),
          LISTED(objects_are_destroyed_in_any_order))
