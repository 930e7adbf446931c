# Each program checks itself. tests/python/test_cpp.py has VTK read what they leave.
if(NOT VTKP_HAVE_CXX OR NOT VTKP_HAVE_EXPAT)
  return()
endif()

function(vtkp_cpp_test name library)
  add_executable(test_cpp_${name} ${name}.cpp)
  vtkp_own_target(test_cpp_${name})
  target_link_libraries(test_cpp_${name} PRIVATE ${library})
  # Optimising would take far longer than the tests do. The example is optimised.
  target_compile_options(test_cpp_${name} PRIVATE -O0)
  set_target_properties(test_cpp_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  file(MAKE_DIRECTORY "${folder}")
  add_test(NAME cpp_${name} COMMAND ${ARGN} $<TARGET_FILE:test_cpp_${name}>
           WORKING_DIRECTORY "${folder}")
  set_tests_properties(cpp_${name} PROPERTIES TIMEOUT 300)
endfunction()

vtkp_cpp_test(files vtkpress::static)
vtkp_cpp_test(owners vtkpress::static)
if(VTKP_HAVE_MPI AND VTKP_HAVE_HDF5)
  vtkp_cpp_test(mpi_hdf5 vtkpress::mpi_hdf5 "${PROJECT_SOURCE_DIR}/scripts/mpirun" 2)
  set_tests_properties(cpp_mpi_hdf5 PROPERTIES LABELS mpi RESOURCE_LOCK mpi
                       ENVIRONMENT "MPIRUN=${MPIEXEC_EXECUTABLE};ASAN_OPTIONS=detect_leaks=0")
endif()
