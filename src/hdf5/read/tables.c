#include "hdf5/read/tables.h"

#include "hdf5/read/virtual.h"

struct vtkp_h5_dataset *vtkp_h5_table(struct vtkp_h5_session *session, const char *group,
                                      const char *name)
{
    struct vtkp_h5_dataset *table = vtkp_h5_find(session, group, name);
    if (!table)
        VTKP_H5_DAMAGED(session, "%s: it lacks the dataset '%s'", group, name);
    return table;
}

static void read_whole(struct vtkp_h5_session *session, struct vtkp_h5_dataset *table, hid_t type,
                       void *values)
{
    if (table->fault)
        VTKP_H5_DAMAGED(session, "%s", table->fault);
    vtkp_h5_check_sources(session, table);
    vtkp_h5_read(session, table, (const int64_t[VTKP_H5_MOST_AXES]){ 0 }, table->lengths, type,
                 values);
}

static bool has_entry(struct vtkp_h5_session *session, const struct vtkp_h5_dataset *table,
                      int64_t row, int column)
{
    if (row >= table->lengths[0])
        VTKP_H5_DAMAGED(session, "it has %" PRId64 " rows, but %" PRId64 " are needed",
                        table->lengths[0], row + 1);
    else if (column >= table->values / table->lengths[0])
        VTKP_H5_DAMAGED(session, "it has %" PRId64 " columns, but %d are needed",
                        table->values / table->lengths[0], column + 1);
    return vtkp_h5_ok(session);
}

static int64_t integer_at(struct vtkp_h5_session *session, struct vtkp_h5_dataset *table,
                          int64_t row, int column, struct vtkp_interval allowed)
{
    if (!table || !vtkp_h5_ok(session))
        return 0;
    if (has_entry(session, table, row, column) && !table->table) {
        int64_t *values = vtkp_h5_keep(session, table->values, sizeof *values);
        read_whole(session, table, H5T_NATIVE_INT64, values);
        table->table = vtkp_h5_ok(session) ? values : NULL;
    }
    const int64_t value = vtkp_h5_ok(session) && table->table
                              ? table->table[row * (table->values / table->lengths[0]) + column]
                              : 0;
    if (value < allowed.begin || value >= allowed.end)
        VTKP_H5_DAMAGED(session, "row %" PRId64 " has %" PRId64 ", which is out of range", row,
                        value);
    if (vtkp_h5_ok(session))
        return value;
    vtkp_h5_blame(session, table->name);
    return 0;
}

int64_t vtkp_h5_count_at(struct vtkp_h5_session *session, struct vtkp_h5_dataset *table,
                         int64_t row, int column)
{
    return integer_at(session, table, row, column,
                      (struct vtkp_interval){ 0, VTKP_LARGEST_ARRAY / 8 });
}

int64_t vtkp_h5_index_at(struct vtkp_h5_session *session, struct vtkp_h5_dataset *table,
                         int64_t row, int column)
{
    return integer_at(session, table, row, column, (struct vtkp_interval){ INT32_MIN, INT32_MAX });
}

const double *vtkp_h5_reals(struct vtkp_h5_session *session, struct vtkp_h5_dataset *table,
                            int64_t count)
{
    if (!vtkp_h5_ok(session))
        return NULL;
    double *values = NULL;
    if (has_entry(session, table, count - 1, 0) &&
        vtkp_h5_can_afford(session, table->values, sizeof *values, "values"))
        values = vtkp_h5_need(
            session, vtkp_arena_take(&session->scratch, (size_t)table->values * sizeof *values));
    read_whole(session, table, H5T_NATIVE_DOUBLE, values);
    vtkp_h5_blame(session, table->name);
    return vtkp_h5_ok(session) ? values : NULL;
}
