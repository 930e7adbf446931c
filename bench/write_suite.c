#include "orders.h"
#include "write_case.h"

void run_write_suite(void)
{
    static const struct part parts[] = {
        /* First, as it reads the process's high-water mark. */
        { "memory", measure_memory, false },
        { "tiled", compare_on_tiled_corpus, true },
        { "plain", compare_with_plain, true },
        { "sync", compare_synced, true },
        { "codecs", compare_codecs, true },
        { "threads", sweep_threads, true },
        { "serial", measure_serial_share, true },
        { "layouts", compare_layouts, true },
        { "orders", write_other_orders, false },
        { "arrays", compare_many_arrays, true },
        { "mesh", measure_mesh_costs, true },
        { "corpus", compare_on_corpus, true },
        { "zlib-scaling", compare_zlib_scaling, true },
        { "large", write_large_mesh, false },
        { "growth", measure_growth, false },
    };
    run_parts(parts, VTKP_COUNT_OF(parts));
}
