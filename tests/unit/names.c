/* Arrays are found by name however many there are, and keep their order. */
#include "harness.h"

#include "base/name_list.h"

enum { NAME_ROOM = 16 };

TEST(a_list_agrees_with_a_plain_array_through_random_changes)
{
    enum { NAMES = 300, CHANGES = 20000, PHASE = 2500 };
    static char names[NAMES][NAME_ROOM];
    const struct vtkp_allocator allocator = { NULL, NULL, NULL };
    struct vtkp_name_list list = { .cells = NULL };
    char *model[NAMES];
    size_t count = 0;
    uint64_t seed = 3;
    for (int i = 0; i < NAMES; i++)
        (void)snprintf(names[i], NAME_ROOM, "%d", i);
    for (int change = 0; change < CHANGES; change++) {
        char *name = names[random_below(&seed, NAMES)];
        size_t position = 0;
        while (position < count && model[position] != name)
            position++;
        assert_ptr_equal(vtkp_name_list_find(&list, name), position < count ? name : NULL);
        /* The list fills and drains by turns. */
        bool adds = (random_below(&seed, 20) > 0) == (change / PHASE % 2 == 0);
        if (adds && position == count) {
            assert_true(vtkp_name_list_add(&list, name, name, &allocator));
            model[count++] = name;
        } else if (!adds && position < count) {
            vtkp_name_list_remove(&list, name);
            memmove(model + position, model + position + 1, (--count - position) * sizeof *model);
        }
        assert_int_equal(list.count, count);
        for (size_t i = 0; i < count; i++)
            assert_true(vtkp_name_list_at(&list, i) == model[i]);
    }
    vtkp_name_list_free(&list, &allocator);
}

static void add_and_set_up(vtkp_dataset *image, int first, int end, int step)
{
    static const double early[] = { 1, 2 }, late[] = { 3, 4 };
    char name[NAME_ROOM];
    for (int i = first; i < end; i += step) {
        (void)snprintf(name, sizeof name, "a%d", i);
        vtkp_add_point_array(image, name, VIEW(vtkp_packed(VTKP_FLOAT64, early, 2, 1)));
    }
    for (int i = first; i < end; i += step) {
        (void)snprintf(name, sizeof name, "a%d", i);
        vtkp_set_array_options(image, VTKP_POINT_DATA, name, i % 2 ? "store=f32" : "static=on");
        vtkp_set_component_name(image, VTKP_POINT_DATA, name, 0, name + 1);
        vtkp_set_role(image, VTKP_POINT_DATA, name, VTKP_ROLE_SCALARS);
        vtkp_rebind_array(image, VTKP_POINT_DATA, name,
                          VIEW(vtkp_packed(VTKP_FLOAT64, late, 2, 1)));
        vtkp_copy_array(image, VTKP_POINT_DATA, name);
    }
}

/* If each call went through all arrays, this would take half an hour. */
TEST(each_of_very_many_arrays_can_be_changed_and_removed_by_name)
{
    enum { ARRAYS = 100000, KEPT_EVERY = 11111, PRIME = 7919 };
    vtkp_dataset *many, *few;
    vtkp_image_create(context, DIMS(2, 1, 1), NULL, NULL, &many);
    vtkp_image_create(context, DIMS(2, 1, 1), NULL, NULL, &few);
    add_and_set_up(owned(many), 0, ARRAYS, 1);
    add_and_set_up(owned(few), 0, ARRAYS, KEPT_EVERY);
    for (int i = 0; i < ARRAYS; i++) {
        char name[NAME_ROOM];
        int scattered = i * PRIME % ARRAYS;
        (void)snprintf(name, sizeof name, "a%d", scattered);
        if (scattered % KEPT_EVERY != 0)
            vtkp_remove_array(many, VTKP_POINT_DATA, name);
    }
    struct bytes file = written(many);
    assert_same(file, written(few));
    assert_int_equal(count_in(file, "Scalars=\"a99999\""), 1);
    assert_int_equal(count_in(file, "type=\"Float32\""), 5);
    assert_int_equal(count_in(file, "ComponentName0="), 10);
}

RUN_TESTS(LISTED(a_list_agrees_with_a_plain_array_through_random_changes),
          LISTED(each_of_very_many_arrays_can_be_changed_and_removed_by_name))
