function(vtkp_staging_test name)
  add_test(NAME mpi_streams_${name} COMMAND ${ARGN})
  set_tests_properties(mpi_streams_${name} PROPERTIES LABELS staging TIMEOUT 300 RESOURCE_LOCK mpi
                       WORKING_DIRECTORY "${quick_folder}"
                       ENVIRONMENT "MPIRUN=${MPIEXEC_EXECUTABLE};ASAN_OPTIONS=detect_leaks=0")
endfunction()

foreach(name streams staged_scenes)
  vtkp_test_program(test_mpi_${name} ${name}.c sides.c steps.c)
  target_link_libraries(test_mpi_${name} PRIVATE vtkpress_test_ranks)
endforeach()

function(vtkp_stream_test name solvers consumers)
  math(EXPR ranks "${solvers} + ${consumers}")
  vtkp_staging_test(${name} "${PROJECT_SOURCE_DIR}/scripts/mpirun" ${ranks}
                    $<TARGET_FILE:test_mpi_streams> ${solvers})
endfunction()
vtkp_stream_test(one_to_one 1 1)
vtkp_stream_test(3_to_1 3 1)
vtkp_stream_test(three_to_two 3 2)
vtkp_stream_test(8_to_3 8 3)
vtkp_stream_test(2_to_3 2 3)

# VTK judges these, and the ready consumer and the example take part.
if(VTKP_BUILD_PROGRAMS AND EXISTS /usr/bin/python3)
  vtkp_staging_test(with_vtk_1 /usr/bin/python3 -m pytest -q -rs -p no:cacheprovider
                    --basetemp "${CMAKE_CURRENT_BINARY_DIR}/scratch"
                    "${PROJECT_SOURCE_DIR}/tests/python/staged_series.py")
  set_property(TEST mpi_streams_with_vtk_1 APPEND PROPERTY ENVIRONMENT "VTKP_BUILD=${PROJECT_BINARY_DIR}")
endif()
