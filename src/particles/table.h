/* The dataset of mixtures, as a table with a row for each point. Each row describes itself, since
 * joining the pieces of MPI ranks keeps only the first one's field data. */
#ifndef VTKP_PARTICLES_TABLE_H
#define VTKP_PARTICLES_TABLE_H

#include "dataset/dataset.h"
#include "particles/gaussian.h"

enum vtkp_table_column {
    VTKP_COLUMN_POINT,
    VTKP_COLUMN_WEIGHT,
    VTKP_COLUMN_VELOCITY,
    VTKP_COLUMN_COVARIANCE,
    VTKP_COLUMN_GAUSSIAN,
    VTKP_COLUMN_KEPT,
    VTKP_COLUMN_EQUAL_WEIGHTS,
    VTKP_COLUMN_CELL_PARTICLES,
    VTKP_COLUMN_CELL_SIZE,
    /* Sampling does not need the columns from here on. */
    VTKP_COLUMN_CELL,
    VTKP_COLUMN_LOG_LIKELIHOOD,
    VTKP_COLUMN_MISFIT,
    VTKP_TABLE_COLUMNS
};

struct vtkp_table_row {
    double point[3]; /* It is the centre of the cell, or the position of a kept particle. */
    struct vtkp_gaussian gaussian;
    int64_t number; /* It counts the rows of a cell from 0. */
    bool is_kept, has_equal_weights;
    int64_t cell_particles;
    double cell_size[3];
    int64_t cell;
    float log_likelihood, misfit;
};

struct vtkp_mixture_table {
    int64_t rows;
    int position_axes, velocity_axes;
    struct vtkp_view columns[VTKP_TABLE_COLUMNS];
};

/* Makes a dataset for the table's rows and axes, and points the columns at its memory. */
int vtkp_create_table(vtkp_context *context, struct vtkp_mixture_table *table,
                      vtkp_dataset **dataset);
void vtkp_put_row(const struct vtkp_mixture_table *table, int64_t index,
                  const struct vtkp_table_row *row);

/* Finds the columns that sampling needs. Whatever the outcome, the table must be closed. */
int vtkp_open_table(const struct vtkp_call *call, const vtkp_dataset *dataset,
                    struct vtkp_mixture_table *table);
void vtkp_close_table(const struct vtkp_call *call, struct vtkp_mixture_table *table);

/* Names the first row with a value that no fit gives. The functions below rely on it. */
int vtkp_check_rows(const struct vtkp_mixture_table *table, struct vtkp_error *error);

/* Gives the point, the Gaussian and the size of the cell. */
struct vtkp_table_row vtkp_get_row(const struct vtkp_mixture_table *table, int64_t index);

/* The rows of one cell. Two pieces that share a cell each have their own. */
struct vtkp_table_cell {
    int64_t first_row, rows, particles;
    bool is_kept, has_equal_weights;
};

struct vtkp_table_cell vtkp_cell_from_row(const struct vtkp_mixture_table *table, int64_t row);

/* The Gaussian that has the moments of all rows of a cell. */
struct vtkp_gaussian vtkp_merge_rows(const struct vtkp_mixture_table *table,
                                     const struct vtkp_table_cell *cell);

#endif
