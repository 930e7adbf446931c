/* Error-bounded output on one core, beside ZFP at the same bound. */
#include <stdio.h>

#include "trial.h"

static const struct compressor compressors[] = {
#if VTKP_HAVE_HDF5
    { "delta", "delta", &hdf5_format, "codec=delta" },
    { "fast in HDF5", "fast", &hdf5_format, "codec=fast" },
#endif
    { "fast", "fast", &xml_format, "codec=fast" },
    { "fast with predict=off", "fast", &xml_format, "codec=fast predict=off" },
#if VTKP_HAVE_LIBDEFLATE
    { "libdeflate 6", "libdeflate", &xml_format, "codec=libdeflate" },
    { "libdeflate 6 with predict=off", "libdeflate", &xml_format, "codec=libdeflate predict=off" },
#endif
#if VTKP_HAVE_ZFP && VTKP_HAVE_HDF5
    { "zfp in HDF5", "zfp", &hdf5_format, "codec=zfp" },
#endif
#if VTKP_HAVE_ZFP
    { "ZFP", "zfp", &zfp_format, NULL },
    { "ZFP by component", "zfp", &zfp_apart_format, NULL },
#endif
};

void run_lossy_suite(void)
{
    struct compressor chosen[VTKP_COUNT_OF(compressors)];
    int count = 0;
    for (size_t i = 0; i < VTKP_COUNT_OF(compressors); i++)
        if (!options.only || !*options.only || strstr(options.only, compressors[i].group))
            chosen[count++] = compressors[i];
    if (count == 0)
        die("this build has no compressor of '%s'", options.only);
    if (!options.as_csv)
        printf("The bound is %s of each array's range.%s%s\n\n", options.bound,
               VTKP_HAVE_HDF5 ? "" : " Install libhdf5-dev to see delta.",
               VTKP_HAVE_ZFP ? "" : " Install libzfp-dev to see ZFP.");
    compare_compressors(chosen, count, true);
}
