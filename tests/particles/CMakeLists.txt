add_library(vtkpress_test_plasma OBJECT plasma.c)
vtkp_inside_target(vtkpress_test_plasma)
target_link_libraries(vtkpress_test_plasma PUBLIC vtkpress_test_support vtkpress::particles)

set(programs fitting sampling refusals)
if(VTKP_HAVE_EXPAT)
  list(APPEND programs files)
endif()
foreach(name IN LISTS programs)
  vtkp_test_program(test_particles_${name} ${name}.c)
  target_link_libraries(test_particles_${name} PRIVATE vtkpress_test_plasma)
  add_test(NAME particles_${name} COMMAND test_particles_${name})
  set_tests_properties(particles_${name} PROPERTIES LABELS particles TIMEOUT 600)
endforeach()
if(VTKP_HAVE_EXPAT AND VTKP_HAVE_HDF5)
  target_link_libraries(test_particles_files PRIVATE vtkpress::hdf5)
endif()

if(VTKP_HAVE_EXPAT AND TARGET example-two_stream)
  vtkp_test_program(test_particles_restart restart.c)
  target_compile_definitions(test_particles_restart PRIVATE
                             EXAMPLE="$<TARGET_FILE:example-two_stream>")
  add_dependencies(test_particles_restart example-two_stream)
  add_test(NAME particles_restart COMMAND test_particles_restart)
  set_tests_properties(particles_restart PROPERTIES LABELS particles TIMEOUT 600)
endif()

if(VTKP_HAVE_EXPAT AND VTKP_HAVE_MPI)
  vtkp_test_program(test_particles_ranks ranks.c)
  target_link_libraries(test_particles_ranks PRIVATE vtkpress_test_plasma vtkpress_test_ranks)
  add_test(NAME particles_ranks
           COMMAND "${PROJECT_SOURCE_DIR}/scripts/mpirun" 3 $<TARGET_FILE:test_particles_ranks>)
  set_tests_properties(particles_ranks PROPERTIES LABELS "particles;mpi" TIMEOUT 300
                       RESOURCE_LOCK mpi
                       ENVIRONMENT "MPIRUN=${MPIEXEC_EXECUTABLE};ASAN_OPTIONS=detect_leaks=0")
endif()
