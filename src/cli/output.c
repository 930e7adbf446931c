#include "cli/output.h"

#if VTKP_LINKS_HDF5
#include <vtkpress/hdf5.h>
#endif

#include "base/program.h"
#include "cli/contents.h"
#include "cli/progress.h"
#include "io/path.h"
#include "io/system.h"

#define HELPER "vtkpress-hdf5"

bool is_vtkhdf(const char *path)
{
    return vtkp_has_extension(path, VTKP_HDF5_EXTENSIONS);
}

static void note_vtkhdf(void *has_vtkhdf, const char *name)
{
    *(bool *)has_vtkhdf |= is_vtkhdf(name);
}

void hand_over_for_vtkhdf(char **argv, bool takes_folders)
{
    if (!VTKP_HAVE_HDF5 || VTKP_LINKS_HDF5)
        return;
    bool has_vtkhdf = false;
    for (char **word = argv + 2; *word && !has_vtkhdf; word++) {
        note_vtkhdf(&has_vtkhdf, *word);
        if (takes_folders)
            vtkp_os_list_folder(*word, note_vtkhdf, &has_vtkhdf);
    }
    if (has_vtkhdf)
        vtkp_become_sibling(HELPER, argv);
}

int check_format(const char *path)
{
    if (VTKP_LINKS_HDF5 || !is_vtkhdf(path))
        return SUCCEEDED;
    return complain(FAILED, "%s: %s", path,
                    VTKP_HAVE_HDF5
                        ? "cannot start " HELPER ", which is installed beside vtkpress"
                        : "HDF5 is not built in; install libhdf5-dev and build vtkpress again");
}

void enable_vtkhdf(VTKP_UNUSED vtkp_context *context)
{
#if VTKP_LINKS_HDF5
    vtkp_hdf5_enable(context);
#endif
}

int write_output(vtkp_context *context, const vtkp_dataset *dataset, const char *path)
{
    name_progress(path);
#if VTKP_LINKS_HDF5
    if (is_vtkhdf(path))
        return outcome_of(context, vtkp_hdf5_write(context, dataset, path));
#endif
    return check_format(path) == SUCCEEDED ? outcome_of(context, vtkp_write(context, dataset, path))
                                           : FAILED;
}
