/* Takes the place of MPI's two writing functions, through its profiling interface. The bytes still
 * go to the file, and each rank then sleeps until its share of the sink would have taken them. */
#include "shared.h"

static struct throttle throttle;

void set_sink_speed(double speed)
{
    throttle = (struct throttle){ speed / ranks, 0 };
}

static int slowed(int result, double start, int count, MPI_Datatype type)
{
    MPI_Count size;
    MPI_Type_size_x(type, &size);
    throttle.overslept += now() - start;
    if (throttle.speed > 0)
        pass_throttle(&throttle, count * size);
    return result;
}

int MPI_File_write_at(MPI_File fh, MPI_Offset offset, const void *buf, int count,
                      MPI_Datatype datatype, MPI_Status *status)
{
    double start = now();
    return slowed(PMPI_File_write_at(fh, offset, buf, count, datatype, status), start, count,
                  datatype);
}

int MPI_File_write_at_all(MPI_File fh, MPI_Offset offset, const void *buf, int count,
                          MPI_Datatype datatype, MPI_Status *status)
{
    double start = now();
    return slowed(PMPI_File_write_at_all(fh, offset, buf, count, datatype, status), start, count,
                  datatype);
}
