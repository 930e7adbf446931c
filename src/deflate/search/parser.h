/* Chooses matches by their price, among runs and the candidates that the index offers. */
#ifndef VTKP_DEFLATE_SEARCH_PARSER_H
#define VTKP_DEFLATE_SEARCH_PARSER_H

#include "deflate/search/index.h"
#include "deflate/search/prices.h"

struct vtkp_match_parser {
    struct vtkp_index *index;
    const struct vtkp_prices *prices;
    struct vtkp_matches matches;
    uint32_t end;     /* No match goes beyond it. */
    uint32_t covered; /* The last match ends here. */
    /* A better match may still take the last one's place. Without one, these are `covered` and 0.
     */
    uint32_t last_start;
    int32_t last_price;
    uint32_t far_distance; /* the latest that was not a run's; in a grid, often a row or a plane */
    bool is_sparse;        /* The last batch had few matches. */
};

/* Indexes a batch and adds its matches, which may reach beyond it. `begin` is a multiple of 64. */
typedef void (*vtkp_parse_batch_fn)(struct vtkp_match_parser *parser, uint32_t begin, uint32_t end);

extern const vtkp_parse_batch_fn vtkp_parse_batch_portable;
#if VTKP_HAVE_X86
extern const vtkp_parse_batch_fn vtkp_parse_batch_avx2;
#endif

#endif
