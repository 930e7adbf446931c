/* A program with large thread-local data, which glibc takes out of the stack of every thread. */
#include "chores.h"
#include "scenes.h"

static _Thread_local volatile char work_space[THREAD_LOCAL_KIB * 1024];

TEST(every_mode_works_on_several_threads)
{
    work_space[sizeof work_space - 1] = 1;
    vtkp_dataset *mesh = owned(make_scene(context, UNSTRUCTURED, 40));
    const struct expectation expected = expectation_for(mesh);
    assert_true(does_chores(mesh, expected, 0));
    ASSERT_OK(vtkp_set_options(context, "mode=async background-threads=3"));
    ASSERT_OK(vtkp_write(context, mesh, "out.vtu"));
    ASSERT_OK(vtkp_wait(context));
    assert_same(contents_of("out.vtu"), expected.file);
}

RUN_TESTS(LISTED(every_mode_works_on_several_threads))
