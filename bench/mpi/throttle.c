/* Takes the place of the calls that write a shared file: of pwrite() for vtkpress, through the
 * linker, and of MPI-IO for HDF5, through its profiling interface. The bytes still go to the file,
 * and each rank then sleeps until its share of the sink would have taken them. */
#include "shared.h"

#include <sys/types.h>

static struct throttle throttle;

void set_sink_speed(double speed)
{
    throttle = (struct throttle){ speed / ranks, 0 };
}

static void slow_down(double start, int64_t size)
{
    throttle.overslept += now() - start;
    if (throttle.speed > 0)
        pass_throttle(&throttle, size);
}

ssize_t real_pwrite(int file, const void *bytes, size_t size,
                    off_t position) __asm__("__real_pwrite64");
ssize_t slow_pwrite(int file, const void *bytes, size_t size,
                    off_t position) __asm__("__wrap_pwrite64");

ssize_t slow_pwrite(int file, const void *bytes, size_t size, off_t position)
{
    double start = now();
    ssize_t written = real_pwrite(file, bytes, size, position);
    if (written > 0)
        slow_down(start, written);
    return written;
}

static int slowed(int result, double start, int count, MPI_Datatype type)
{
    MPI_Count size;
    MPI_Type_size_x(type, &size);
    slow_down(start, count * size);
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
