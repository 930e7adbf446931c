#include "cli/output.h"

#if VTKP_LINKS_HDF5
#include <vtkpress/hdf5.h>

#include "hdf5/convert.h"
#endif

#include "base/program.h"
#include "cli/contents.h"
#include "cli/progress.h"
#include "io/path.h"

#define HELPER "vtkpress-hdf5"

bool is_vtkhdf(const char *path)
{
    return vtkp_has_extension(path, VTKP_HDF5_EXTENSIONS);
}

void hand_over_for_vtkhdf(char **argv)
{
    char **word = argv + 1;
    while (*word && !is_vtkhdf(*word))
        word++;
    if (VTKP_HAVE_HDF5 && !VTKP_LINKS_HDF5 && *word)
        vtkp_become_sibling(HELPER, argv);
}

#if VTKP_LINKS_HDF5
static void note_skip(const char *cause)
{
    complain(SUCCEEDED, "note: skipped %s", cause);
}
#else
static int lack_hdf5(const char *path)
{
    return complain(FAILED, "%s: %s", path,
                    VTKP_HAVE_HDF5
                        ? "cannot start " HELPER ", which is installed beside vtkpress"
                        : "HDF5 is not built in; install libhdf5-dev and build vtkpress again");
}
#endif

void enable_vtkhdf(VTKP_UNUSED vtkp_context *context)
{
#if VTKP_LINKS_HDF5
    vtkp_hdf5_enable_reading(context);
#endif
}

int write_output(vtkp_context *context, const vtkp_dataset *dataset, const char *path)
{
    name_progress(path);
    if (!is_vtkhdf(path))
        return outcome_of(context, vtkp_write(context, dataset, path));
#if VTKP_LINKS_HDF5
    return outcome_of(context, vtkp_hdf5_write(context, dataset, path));
#else
    return lack_hdf5(path);
#endif
}

int convert_to_vtkhdf(VTKP_UNUSED vtkp_context *context, VTKP_UNUSED vtkp_reader *reader,
                      const char *path)
{
#if VTKP_LINKS_HDF5
    return outcome_of(context, vtkp_convert_to_vtkhdf(reader, path, note_skip));
#else
    return lack_hdf5(path);
#endif
}
