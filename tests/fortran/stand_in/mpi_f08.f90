! As much of mpi_f08 as the tests use, for a compiler that cannot read the installed one. It calls
! the real MPI, through calls.c.
module mpi_f08
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none

    type, bind(c) :: MPI_Comm
        integer(c_int) :: mpi_val
    end type

    integer, parameter :: MPI_THREAD_FUNNELED = 1
    type(MPI_Comm), bind(c, name='stand_in_world') :: MPI_COMM_WORLD
    integer(c_int), bind(c, name='stand_in_proc_null') :: MPI_PROC_NULL

    interface
        subroutine MPI_Init_thread(required, provided) bind(c, name='stand_in_init_thread')
            import
            integer(c_int), value :: required
            integer(c_int), intent(out) :: provided
        end subroutine

        subroutine MPI_Comm_size(comm, size) bind(c, name='stand_in_size')
            import
            type(MPI_Comm), intent(in) :: comm
            integer(c_int), intent(out) :: size
        end subroutine

        subroutine MPI_Comm_rank(comm, rank) bind(c, name='stand_in_rank')
            import
            type(MPI_Comm), intent(in) :: comm
            integer(c_int), intent(out) :: rank
        end subroutine

        subroutine MPI_Comm_split(comm, color, key, part) bind(c, name='stand_in_split')
            import
            type(MPI_Comm), intent(in) :: comm
            integer(c_int), value :: color, key
            type(MPI_Comm), intent(out) :: part
        end subroutine

        subroutine MPI_Comm_free(comm) bind(c, name='stand_in_free')
            import
            type(MPI_Comm), intent(in) :: comm
        end subroutine

        subroutine MPI_Finalize() bind(c, name='stand_in_finalize')
        end subroutine
    end interface
end module
