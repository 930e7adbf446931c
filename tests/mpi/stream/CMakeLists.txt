function(vtkp_staging_test name)
  add_test(NAME mpi_streams_${name} COMMAND ${ARGN})
  set_tests_properties(mpi_streams_${name} PROPERTIES LABELS staging TIMEOUT 300 RESOURCE_LOCK mpi
                       WORKING_DIRECTORY "${quick_folder}"
                       ENVIRONMENT "MPIRUN=${MPIEXEC_EXECUTABLE};ASAN_OPTIONS=detect_leaks=0")
endfunction()

add_library(vtkpress_test_sides OBJECT sides.c solver.c steps.c)
vtkp_inside_target(vtkpress_test_sides)
target_link_libraries(vtkpress_test_sides PUBLIC vtkpress_test_ranks)

set(topics contents queue compression failures)
foreach(topic IN LISTS topics)
  vtkp_test_program(test_mpi_stream_${topic} ${topic}.c)
  target_link_libraries(test_mpi_stream_${topic} PRIVATE vtkpress_test_sides vtkpress_test_ranks)
endforeach()
vtkp_test_program(test_mpi_staged_scenes staged_scenes.c)
target_link_libraries(test_mpi_staged_scenes PRIVATE vtkpress_test_sides vtkpress_test_ranks)

function(vtkp_stream_tests name solvers consumers)
  math(EXPR ranks "${solvers} + ${consumers}")
  foreach(topic IN LISTS topics)
    vtkp_staging_test(${topic}_${name} "${PROJECT_SOURCE_DIR}/scripts/mpirun" ${ranks}
                      $<TARGET_FILE:test_mpi_stream_${topic}> ${solvers})
  endforeach()
endfunction()
vtkp_stream_tests(one_to_one 1 1)
vtkp_stream_tests(3_to_1 3 1)
vtkp_stream_tests(three_to_two 3 2)
vtkp_stream_tests(8_to_3 8 3)
vtkp_stream_tests(2_to_3 2 3)

# VTK judges these, and the ready consumer and the example take part.
if(VTKP_BUILD_PROGRAMS AND EXISTS /usr/bin/python3)
  vtkp_staging_test(with_vtk_1 /usr/bin/python3 -m pytest -q -rs -p no:cacheprovider
                    --basetemp "${CMAKE_CURRENT_BINARY_DIR}/scratch"
                    "${PROJECT_SOURCE_DIR}/tests/python/staged_series.py")
  set_property(TEST mpi_streams_with_vtk_1 APPEND PROPERTY ENVIRONMENT "VTKP_BUILD=${PROJECT_BINARY_DIR}")
endif()
