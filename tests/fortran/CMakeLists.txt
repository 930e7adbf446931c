# Each program checks itself. tests/python/test_fortran.py has VTK read what they leave.
add_library(vtkpress_test_checks STATIC checks.f90)
vtkp_own_target(vtkpress_test_checks)
target_link_libraries(vtkpress_test_checks PUBLIC vtkpress::fortran)

function(vtkp_fortran_test name)
  add_executable(test_fortran_${name} ${name}.f90)
  vtkp_own_target(test_fortran_${name})
  target_link_libraries(test_fortran_${name} PRIVATE vtkpress_test_checks)
  set_target_properties(test_fortran_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME fortran_${name} COMMAND ${ARGN} $<TARGET_FILE:test_fortran_${name}>)
endfunction()

vtkp_fortran_test(views)
# gfortran warns of its own code for allocating by assignment.
target_compile_options(test_fortran_views PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
vtkp_fortran_test(writing)
if(VTKP_HAVE_EXPAT)
  vtkp_fortran_test(reading)
endif()
if(VTKP_HAVE_MPI)
  find_package(MPI QUIET COMPONENTS Fortran)
endif()
if(VTKP_HAVE_MPI AND MPI_Fortran_HAVE_F08_MODULE)
  vtkp_fortran_test(ranks "${PROJECT_SOURCE_DIR}/scripts/mpirun" 3)
  target_link_libraries(test_fortran_ranks PRIVATE vtkpress::mpi_fortran MPI::MPI_Fortran)
  set_tests_properties(fortran_ranks PROPERTIES LABELS mpi TIMEOUT 300 RESOURCE_LOCK mpi
                       ENVIRONMENT "MPIRUN=${MPIEXEC_EXECUTABLE};ASAN_OPTIONS=detect_leaks=0")
endif()
