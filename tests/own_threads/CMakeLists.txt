# The library as it is without OpenMP. Only the pool differs, so that alone is compiled again, and
# the linker takes it instead of the one in the archive.
add_library(vtkpress_own_pool OBJECT "${PROJECT_SOURCE_DIR}/src/parallel/pool.c")
vtkp_inside_target(vtkpress_own_pool)
target_compile_options(vtkpress_own_pool PRIVATE -U_OPENMP)

foreach(source team.c ../unit/forking.c ../unit/host.c ../unit/pool.c ../unit/threads.c)
  get_filename_component(name ${source} NAME_WE)
  vtkp_test_program(test_own_threads_${name} ${source} $<TARGET_OBJECTS:vtkpress_own_pool>)
  add_test(NAME own_threads_${name} COMMAND test_own_threads_${name})
  set_tests_properties(own_threads_${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT "LOCPATH=${PROJECT_BINARY_DIR}/tests/locales")
endforeach()
target_link_options(test_own_threads_team PRIVATE LINKER:--wrap=pthread_create,--wrap=pthread_join)
