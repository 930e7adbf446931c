#include "chores.h"
#include "scenes.h"

#include <sys/wait.h>
#include <unistd.h>

TEST(a_child_can_write_after_its_parent_used_openmp)
{
    vtkp_dataset *mesh = owned(make_scene(context, UNSTRUCTURED, 30));
    ASSERT_OK(vtkp_set_options(context, "threads=4"));
    struct expectation expected = expectation_for(mesh);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(!does_chores(mesh, expected, 0));
    }
    int outcome;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);
}

RUN_TESTS(LISTED(a_child_can_write_after_its_parent_used_openmp))
