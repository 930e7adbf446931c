/* The inflater on one core, beside the fastest library that this build has. */
#ifndef BENCH_READ_INFLATE_H
#define BENCH_READ_INFLATE_H

#include "inflate/inflate.h"
#include "samples.h"

#if VTKP_HAVE_LIBDEFLATE
#define INFLATING_PEER "libdeflate"
#else
#define INFLATING_PEER "zlib"
#endif

/* Each thread needs its own. */
struct inflating_peer;
struct inflating_peer *new_inflating_peer(void);
void free_inflating_peer(struct inflating_peer *peer);
void inflate_with_peer(struct inflating_peer *peer, struct vtkp_expansion stream);

void compare_inflaters(const struct sample *cube);

#endif
