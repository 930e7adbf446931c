#ifndef VTKP_TESTS_SCRATCH_H
#define VTKP_TESTS_SCRATCH_H

#include <stdlib.h>

#include "base/bits.h"
#include "deflate/deflate.h"

/* These return the same working memory at each call. Windows has no aligned_alloc(). */
static inline struct vtkp_deflate_scratch *lasting_scratch(void)
{
    static char *memory;
    if (!memory)
        memory = malloc(vtkp_deflate_scratch_size() + VTKP_CACHE_LINE);
    return memory ? vtkp_align_up(memory, VTKP_CACHE_LINE) : NULL;
}

static inline struct vtkp_search *lasting_search(void)
{
    static struct vtkp_search *search;
    if (!search)
        search = malloc(vtkp_search_size());
    return search;
}

#endif
