#include "particles/table.h"

#include "dataset/validate.h"
#include "particles/columns.h"

static const struct {
    const char *name;
    int type;
} columns[VTKP_TABLE_COLUMNS] = {
    [VTKP_COLUMN_POINT] = { "points", VTKP_FLOAT64 },
    [VTKP_COLUMN_WEIGHT] = { "weight", VTKP_FLOAT64 },
    [VTKP_COLUMN_VELOCITY] = { "velocity", VTKP_FLOAT64 },
    [VTKP_COLUMN_COVARIANCE] = { "covariance", VTKP_FLOAT64 },
    [VTKP_COLUMN_GAUSSIAN] = { "gaussian", VTKP_INT32 },
    [VTKP_COLUMN_KEPT] = { "kept", VTKP_UINT8 },
    [VTKP_COLUMN_EQUAL_WEIGHTS] = { "equal_weights", VTKP_UINT8 },
    [VTKP_COLUMN_CELL_PARTICLES] = { "cell_particles", VTKP_INT64 },
    [VTKP_COLUMN_CELL_SIZE] = { "cell_size", VTKP_FLOAT64 },
    [VTKP_COLUMN_CELL] = { "cell", VTKP_INT64 },
    [VTKP_COLUMN_LOG_LIKELIHOOD] = { "log_likelihood", VTKP_FLOAT32 },
    [VTKP_COLUMN_MISFIT] = { "misfit", VTKP_FLOAT32 },
};

/* The entries of a covariance for one, two and three axes, in VTK's order for symmetric tensors. */
static const char *const entry_names[3][6] = {
    { "XX" },
    { "XX", "YY", "XY" },
    { "XX", "YY", "ZZ", "XY", "YZ", "XZ" },
};

static int entry_axis(const struct vtkp_mixture_table *table, int entry, int which)
{
    return entry_names[table->velocity_axes - 1][entry][which] - 'X';
}

static int width_of(const struct vtkp_mixture_table *table, int column)
{
    switch (column) {
    case VTKP_COLUMN_POINT:
        return 3;
    case VTKP_COLUMN_VELOCITY:
        return table->velocity_axes;
    case VTKP_COLUMN_COVARIANCE:
        return table->velocity_axes * (table->velocity_axes + 1) / 2;
    case VTKP_COLUMN_CELL_SIZE:
        return table->position_axes;
    default:
        return 1;
    }
}

static int add_column(struct vtkp_mixture_table *table, int column, vtkp_dataset *dataset,
                      struct vtkp_error *error)
{
    const int type = columns[column].type, width = width_of(table, column);
    void *values =
        vtkp_allocate_zeros(&dataset->allocator, table->rows * width, (size_t)vtkp_type_size(type));
    if (!values)
        return VTKP_OUT_OF_MEMORY(error);
    struct vtkp_view view = vtkp_packed_view(type, values, table->rows, width);
    view.owned = values;
    table->columns[column] = view;
    if (column != VTKP_COLUMN_POINT)
        return vtkp_append_array(dataset, VTKP_POINT_DATA, columns[column].name, view, error);
    vtkp_replace_view(dataset, vtkp_array_at(dataset, VTKP_GEOMETRY, 0), view);
    return VTKP_OK;
}

static int describe(struct vtkp_mixture_table *table, vtkp_dataset *dataset,
                    struct vtkp_error *error)
{
    for (int column = 0; column < VTKP_TABLE_COLUMNS; column++) {
        VTKP_TRY(add_column(table, column, dataset, error));
        /* A bound or a narrower type from the context's options would spoil the sums. */
        if (column != VTKP_COLUMN_POINT && !vtkp_is_integer_type(columns[column].type))
            vtkp_set_array_options(dataset, VTKP_POINT_DATA, columns[column].name,
                                   "store=native abs-error=0");
    }
    vtkp_set_vertex_cells(dataset);
    const char *covariance = columns[VTKP_COLUMN_COVARIANCE].name;
    for (int entry = 0; entry < width_of(table, VTKP_COLUMN_COVARIANCE); entry++)
        vtkp_set_component_name(dataset, VTKP_POINT_DATA, covariance, entry,
                                entry_names[table->velocity_axes - 1][entry]);
    vtkp_set_role(dataset, VTKP_POINT_DATA, columns[VTKP_COLUMN_WEIGHT].name, VTKP_ROLE_SCALARS);
    if (table->velocity_axes == 3) {
        vtkp_set_role(dataset, VTKP_POINT_DATA, columns[VTKP_COLUMN_VELOCITY].name,
                      VTKP_ROLE_VECTORS);
        vtkp_set_role(dataset, VTKP_POINT_DATA, covariance, VTKP_ROLE_TENSORS);
    }
    if (dataset->error.status != VTKP_OK)
        *error = dataset->error;
    return dataset->error.status;
}

int vtkp_create_table(vtkp_context *context, struct vtkp_mixture_table *table,
                      vtkp_dataset **dataset)
{
    const vtkp_array no_points = vtkp_packed(VTKP_FLOAT64, NULL, 0, 3);
    VTKP_TRY(vtkp_unstructured_create(context, &no_points, dataset));
    return describe(table, *dataset, &context->error);
}

static void put(const struct vtkp_mixture_table *table, int column, int64_t index,
                const void *values)
{
    const struct vtkp_view *view = &table->columns[column];
    memcpy((uint8_t *)view->owned + index * view->array.stride[0], values,
           (size_t)view->array.stride[0]);
}

void vtkp_put_row(const struct vtkp_mixture_table *table, int64_t index,
                  const struct vtkp_table_row *row)
{
    double entries[6];
    for (int entry = 0; entry < width_of(table, VTKP_COLUMN_COVARIANCE); entry++)
        entries[entry] =
            row->gaussian.covariance.at[entry_axis(table, entry, 1)][entry_axis(table, entry, 0)];
    put(table, VTKP_COLUMN_POINT, index, row->point);
    put(table, VTKP_COLUMN_WEIGHT, index, &row->gaussian.weight);
    put(table, VTKP_COLUMN_VELOCITY, index, row->gaussian.mean);
    put(table, VTKP_COLUMN_COVARIANCE, index, entries);
    put(table, VTKP_COLUMN_GAUSSIAN, index, &(int32_t){ (int32_t)row->number });
    put(table, VTKP_COLUMN_KEPT, index, &(uint8_t){ row->is_kept });
    put(table, VTKP_COLUMN_EQUAL_WEIGHTS, index, &(uint8_t){ row->has_equal_weights });
    put(table, VTKP_COLUMN_CELL_PARTICLES, index, &row->cell_particles);
    put(table, VTKP_COLUMN_CELL_SIZE, index, row->cell_size);
    put(table, VTKP_COLUMN_CELL, index, &row->cell);
    put(table, VTKP_COLUMN_LOG_LIKELIHOOD, index, &row->log_likelihood);
    put(table, VTKP_COLUMN_MISFIT, index, &row->misfit);
}

static int open_column(const struct vtkp_call *call, const vtkp_dataset *dataset, int column,
                       struct vtkp_mixture_table *table)
{
    const struct vtkp_named_array *array =
        vtkp_array_called(dataset, column == VTKP_COLUMN_POINT ? VTKP_GEOMETRY : VTKP_POINT_DATA,
                          columns[column].name);
    if (!array || array->is_text)
        return VTKP_FAIL(call->error, VTKP_ERROR_DATA,
                         "it is missing, so this is no result of a fit");
    const int width = vtkp_width(&array->view.array);
    if (column == VTKP_COLUMN_VELOCITY)
        table->velocity_axes = VTKP_MIN(width, 3);
    if (column == VTKP_COLUMN_CELL_SIZE)
        table->position_axes = VTKP_MIN(width, 3);
    if (column != VTKP_COLUMN_POINT && width != width_of(table, column))
        return VTKP_FAIL(call->error, VTKP_ERROR_DATA, "it has %d components instead of %d", width,
                         width_of(table, column));
    VTKP_TRY(vtkp_check_length(dataset, VTKP_POINT_DATA, array->view.tuples, call->error));
    table->columns[column] = array->view;
    table->columns[column].owned = NULL;
    return vtkp_make_addressable(call, &table->columns[column]);
}

int vtkp_open_table(const struct vtkp_call *call, const vtkp_dataset *dataset,
                    struct vtkp_mixture_table *table)
{
    *table = (struct vtkp_mixture_table){ .rows = 0 };
    VTKP_TRY(vtkp_check_plain(dataset, call->error));
    for (int column = 0; column < VTKP_COLUMN_CELL; column++)
        VTKP_TRY(vtkp_blame(call->error, open_column(call, dataset, column, table), "array '%s'",
                            columns[column].name));
    table->rows = vtkp_point_count(dataset);
    return VTKP_OK;
}

void vtkp_close_table(const struct vtkp_call *call, struct vtkp_mixture_table *table)
{
    for (int column = 0; column < VTKP_TABLE_COLUMNS; column++)
        vtkp_view_free(&table->columns[column], call->allocator);
}

static double get(const struct vtkp_mixture_table *table, int column, int64_t index, int component)
{
    return vtkp_value_at(&table->columns[column], index, component);
}

static bool may_be_negative(const struct vtkp_mixture_table *table, int column, int component)
{
    return column == VTKP_COLUMN_POINT || column == VTKP_COLUMN_VELOCITY ||
           (column == VTKP_COLUMN_COVARIANCE && component >= table->velocity_axes);
}

static int check_row(const struct vtkp_mixture_table *table, int64_t index,
                     struct vtkp_error *error)
{
    for (int column = 0; column < VTKP_COLUMN_CELL; column++)
        for (int component = 0; component < width_of(table, column); component++) {
            const double value = get(table, column, index, component);
            if (!isfinite(value) || (value < 0 && !may_be_negative(table, column, component)))
                return VTKP_FAIL(error, VTKP_ERROR_DATA, "'%s' is %s", columns[column].name,
                                 isfinite(value) ? "negative" : "not finite");
        }
    const double number = get(table, VTKP_COLUMN_GAUSSIAN, index, 0);
    const double kept = get(table, VTKP_COLUMN_KEPT, index, 0);
    const double particles = get(table, VTKP_COLUMN_CELL_PARTICLES, index, 0);
    if (number != 0 &&
        (index == 0 || number != get(table, VTKP_COLUMN_GAUSSIAN, index - 1, 0) + 1 ||
         kept != get(table, VTKP_COLUMN_KEPT, index - 1, 0)))
        return VTKP_FAIL(error, VTKP_ERROR_DATA,
                         "it neither starts a cell nor continues the point before it");
    if (kept == 0 && number >= VTKP_PARTICLES_MAX_GAUSSIANS)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "its cell has more than %d Gaussians",
                         VTKP_PARTICLES_MAX_GAUSSIANS);
    if (particles < number + 1 || particles >= 0x1p40)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "'cell_particles' is out of range");
    return VTKP_OK;
}

int vtkp_check_rows(const struct vtkp_mixture_table *table, struct vtkp_error *error)
{
    for (int64_t index = 0; index < table->rows; index++)
        VTKP_TRY(vtkp_blame(error, check_row(table, index, error), "point %" PRId64, index));
    return VTKP_OK;
}

struct vtkp_table_row vtkp_get_row(const struct vtkp_mixture_table *table, int64_t index)
{
    struct vtkp_table_row row = { .gaussian.weight = get(table, VTKP_COLUMN_WEIGHT, index, 0) };
    for (int axis = 0; axis < 3; axis++) {
        row.point[axis] = get(table, VTKP_COLUMN_POINT, index, axis);
        row.gaussian.mean[axis] = get(table, VTKP_COLUMN_VELOCITY, index, axis);
        row.cell_size[axis] = get(table, VTKP_COLUMN_CELL_SIZE, index, axis);
    }
    for (int entry = 0; entry < width_of(table, VTKP_COLUMN_COVARIANCE); entry++) {
        const int i = entry_axis(table, entry, 0), j = entry_axis(table, entry, 1);
        row.gaussian.covariance.at[i][j] = row.gaussian.covariance.at[j][i] =
            get(table, VTKP_COLUMN_COVARIANCE, index, entry);
    }
    return row;
}

struct vtkp_table_cell vtkp_cell_from_row(const struct vtkp_mixture_table *table, int64_t row)
{
    struct vtkp_table_cell cell = { row, 1, .is_kept = get(table, VTKP_COLUMN_KEPT, row, 0) != 0 };
    cell.has_equal_weights = get(table, VTKP_COLUMN_EQUAL_WEIGHTS, row, 0) != 0;
    while (row + cell.rows < table->rows &&
           get(table, VTKP_COLUMN_GAUSSIAN, row + cell.rows, 0) != 0)
        cell.rows++;
    cell.particles =
        cell.is_kept ? cell.rows : (int64_t)get(table, VTKP_COLUMN_CELL_PARTICLES, row, 0);
    return cell;
}

struct vtkp_gaussian vtkp_merge_rows(const struct vtkp_mixture_table *table,
                                     const struct vtkp_table_cell *cell)
{
    struct vtkp_gaussian_sum sum;
    sum.count = 0;
    for (int64_t i = 0; i < cell->rows; i++)
        vtkp_add_gaussian(&sum, vtkp_get_row(table, cell->first_row + i).gaussian);
    return vtkp_total_gaussian(&sum);
}
