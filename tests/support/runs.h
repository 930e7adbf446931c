/* A small series of datasets in pieces, and snapshots of the folder that holds it. */
#ifndef VTKP_TESTS_RUNS_H
#define VTKP_TESTS_RUNS_H

#include "harness.h"

/* Writes STEM.pvd, STEM_sN.pvtu and STEM_sN_pM.vtu. Each piece has two points, whose Float64 "p" is
 * `first` + 10 * step + 2 * piece + point. The last step has `last_pieces` instead of `pieces`. */
void write_run(const char *stem, double first, int steps, int pieces, int last_pieces);

enum { MOST_SNAPSHOT_FILES = 64, LARGEST_SNAPSHOT_FILE = 6144 };

/* All files and folders below the working folder, sorted by path. A folder's ends in a slash. */
struct snapshot {
    int count;
    int hidden; /* the temporaries and lock files, which are not in the list */
    struct snapshot_file {
        char path[96];
        size_t size;
        char data[LARGEST_SNAPSHOT_FILE];
    } files[MOST_SNAPSHOT_FILES];
};

void take_snapshot(struct snapshot *snapshot);

/* Writes the files below an existing folder, whose path ends in a slash or is empty. */
void unpack_snapshot(const struct snapshot *snapshot, const char *folder);

/* Tells whether both have the same files among those whose paths start with `start`. */
bool are_alike(const struct snapshot *a, const struct snapshot *b, const char *start);

#endif
