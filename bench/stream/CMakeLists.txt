# The script for SST loads this, so both run the same code.
add_library(vtkpress_bench_solver MODULE solver.c)
vtkp_inside_target(vtkpress_bench_solver)
set_target_properties(vtkpress_bench_solver PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(vtkpress_bench_solver PRIVATE m)

add_executable(vtkpress-bench-stream main.c solver.c)
vtkp_inside_target(vtkpress-bench-stream)
target_include_directories(vtkpress-bench-stream PRIVATE ..)
target_link_libraries(vtkpress-bench-stream PRIVATE vtkpress_bench_support vtkpress::mpi)
