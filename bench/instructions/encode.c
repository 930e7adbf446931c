/* encode PATH VALUE_SIZE COMPONENTS turns its standard input into zlib streams on its standard
 * output, and does next to nothing else. It is built with the encoder of any commit since 1.0.
 *
 * PATH is portable, neon, or mixed, which is NEON with the portable emitter. */
#include <stdio.h>
#include <stdlib.h>
#include <vtkpress/vtkpress.h>

#include "deflate/deflate.h"
#include "deflate/kernels.h"

enum {
    /* What the library chooses for large arrays. */
    BLOCK_SIZE = 1 << 20,
    /* The most that any commit needs for a block's stream. */
    STREAM_SIZE = 2 * BLOCK_SIZE,
};

#if VTKP_HAVE_NEON
/* The script has the linker bind the encoder to the second name, and the first to the original. */
extern const struct vtkp_kernels original_kernels __asm__("__real_vtkp_kernels_neon");
struct vtkp_kernels used_kernels __asm__("__wrap_vtkp_kernels_neon");
#endif

static int select_path(const char *path)
{
#if VTKP_HAVE_NEON
    used_kernels = original_kernels;
    if (strcmp(path, "mixed") == 0)
        used_kernels.emit = vtkp_kernels_portable.emit;
#endif
    return strcmp(path, "portable") == 0 ? VTKP_CPU_PORTABLE : VTKP_CPU_NEON;
}

int main(int argc, char **argv)
{
    static _Alignas(VTKP_CACHE_LINE) uint8_t block[BLOCK_SIZE], stream[STREAM_SIZE];
    if (argc != 4)
        return EXIT_FAILURE;
    const struct vtkp_value_shape shape = { .value_size = (int)strtol(argv[2], NULL, 10),
                                            .components = (int)strtol(argv[3], NULL, 10),
                                            .planes = 1 };
    const struct vtkp_deflater deflater = {
        .scratch = aligned_alloc(VTKP_CACHE_LINE, vtkp_deflate_scratch_size()),
        .cpu = select_path(argv[1]),
        .min_saving = VTKP_WHOLE_SAVING / 50, /* the default */
#ifdef EFFORT
        .effort = EFFORT,
#endif
    };
    bool is_ok = deflater.scratch != NULL;
    for (size_t size; is_ok && (size = fread(block, 1, sizeof block, stdin)) > 0;)
        is_ok = fwrite(stream, vtkp_deflate(&deflater, shape, block, size, stream), 1, stdout) == 1;
    free(deflater.scratch);
    return is_ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
