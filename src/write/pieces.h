/* One XML file with the documents of several pieces, of one process or of many. */
#ifndef VTKP_WRITE_PIECES_H
#define VTKP_WRITE_PIECES_H

#include "write/document.h"

/* Fits a document to a file that has other pieces too, before it is prepared. Only the file's first
 * piece keeps its field data. */
int vtkp_adapt_to_pieces(struct vtkp_document *document, bool is_first);

/* Sizes the blocks of a grid by its slices. vtkp_adapt_to_pieces() does this too. */
void vtkp_cut_into_slices(struct vtkp_document *document);

/* Consecutive pieces of a file. Their numbers must rise through the file, but may have gaps. */
struct vtkp_piece_run {
    struct vtkp_document *documents;
    int64_t count, first_number;
};

/* What the file's text depends on. The summaries of several runs are joined by taking the minimum
 * of each member. */
struct vtkp_piece_summary {
    int64_t first_with_points, first_with_cells[VTKP_MOST_CELL_LISTS];
    int64_t lows[3], negated_highs[3];
    int64_t takes_old_version;
};

struct vtkp_piece_summary vtkp_summarize_pieces(const struct vtkp_piece_run *run);

/* VTK takes the first cells that it meets in each list to use the file's first points. So where
 * points come before them, a piece that has cells in every list in use must open the file. This
 * gives the number of the run's first such piece, or INT64_MAX; or -1 if none is needed. */
int64_t vtkp_offer_opener(const struct vtkp_piece_run *run,
                          const struct vtkp_piece_summary *summary);

/* Fails if the least of the offers shows that there is no such piece. */
int vtkp_check_opener(int64_t opener, struct vtkp_error *error);

/* Prints all that comes before the pieces, from the file's first document. */
void vtkp_print_head_of_pieces(struct vtkp_xml *xml, const struct vtkp_document *first,
                               const struct vtkp_piece_summary *summary);

/* Prints the prepared run, but the opener first if that is among it, and puts the entries in the
 * same order. Returns the length of the text of the piece that it has printed first. */
int64_t vtkp_print_pieces(struct vtkp_xml *xml, const struct vtkp_piece_run *run, int64_t opener);

#endif
