add_library(vtkpress_test_ranks OBJECT ranks.c)
vtkp_inside_target(vtkpress_test_ranks)
target_include_directories(vtkpress_test_ranks PUBLIC .)
target_link_libraries(vtkpress_test_ranks PUBLIC vtkpress_test_support vtkpress::mpi
                      $<TARGET_NAME_IF_EXISTS:vtkpress_mpi_hdf5>)

function(vtkp_mpi_test name)
  vtkp_test_program(test_mpi_${name} ${name}.c)
  target_link_libraries(test_mpi_${name} PRIVATE vtkpress_test_ranks)
  foreach(ranks IN LISTS ARGN)
    add_test(NAME mpi_${name}_${ranks}
             COMMAND "${PROJECT_SOURCE_DIR}/scripts/mpirun" ${ranks} $<TARGET_FILE:test_mpi_${name}>)
    # Open MPI leaks, so the tests count our allocations themselves.
    set_tests_properties(mpi_${name}_${ranks} PROPERTIES LABELS mpi TIMEOUT 300 RESOURCE_LOCK mpi
                         ENVIRONMENT "MPIRUN=${MPIEXEC_EXECUTABLE};ASAN_OPTIONS=detect_leaks=0")
  endforeach()
endfunction()

vtkp_mpi_test(writing 1 2 3 8)
vtkp_mpi_test(messages 1 2 3)
set_property(TEST mpi_messages_1 mpi_messages_2 mpi_messages_3 APPEND PROPERTY LABELS staging)
vtkp_mpi_test(late 2)
vtkp_mpi_test(failing 1 2 3 8)
set_tests_properties(mpi_failing_2 mpi_failing_3 mpi_failing_8 PROPERTIES
                     WORKING_DIRECTORY "${quick_folder}")
if(VTKP_HAS_GLIBC)
  vtkp_mpi_test(faults 1 2 3)
  target_link_libraries(test_mpi_faults PRIVATE vtkpress_test_disk)
  if(VTKP_HAVE_HDF5)
    vtkp_mpi_test(hdf5_series 2)
    target_link_libraries(test_mpi_hdf5_series PRIVATE vtkpress_test_disk)
    set_tests_properties(mpi_hdf5_series_2 PROPERTIES WORKING_DIRECTORY "${quick_folder}")
  endif()
  vtkp_mpi_test(composites 1 3)
  target_link_libraries(test_mpi_composites PRIVATE vtkpress_test_disk)
  set_tests_properties(mpi_composites_1 mpi_composites_3 PROPERTIES
                       WORKING_DIRECTORY "${quick_folder}")
  vtkp_mpi_test(nfs 3)
  foreach(call open64 fstatfs64 fcntl64 pwrite64 fsync)
    target_link_options(test_mpi_nfs PRIVATE LINKER:--wrap=${call})
  endforeach()
  set_tests_properties(mpi_faults_1 mpi_faults_2 mpi_faults_3 mpi_nfs_3 PROPERTIES
                       WORKING_DIRECTORY "${quick_folder}")
endif()
if(VTKP_HAVE_EXPAT)
  vtkp_mpi_test(large 2)
endif()
add_subdirectory(stream)
