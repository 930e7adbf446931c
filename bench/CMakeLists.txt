vtkp_find_library(ISAL isa-l/igzip_lib.h isal libisal-dev)

add_library(vtkpress_bench_support OBJECT harness.c options.c samples.c write_case.c
            write_plain.c library.c)
vtkp_inside_target(vtkpress_bench_support)
target_link_libraries(vtkpress_bench_support PUBLIC vtkpress::static ${vtkp_libraries}
                      ${CMAKE_DL_LIBS})

add_executable(vtkpress-bench main.c parts.c codec_suite.c read_suite.c boxes_suite.c hdf5_suite.c
               read_inflate.c lossy_suite.c insitu_suite.c insitu_modes.c write_suite.c
               write_speed.c write_scaling.c write_layouts.c write_meshes.c write_growth.c
               write_whole.c against_suite.c against_codec.c against_files.c
               orders.c trial.c xml_format.c hdf5_format.c zfp_format.c)
vtkp_inside_target(vtkpress-bench)
target_link_libraries(vtkpress-bench PRIVATE vtkpress_bench_support
                      $<TARGET_NAME_IF_EXISTS:vtkpress_hdf5>)
target_compile_definitions(vtkpress-bench PRIVATE VTKP_HAVE_ISAL=${VTKP_HAVE_ISAL})
if(VTKP_HAVE_ISAL)
  target_include_directories(vtkpress-bench SYSTEM PRIVATE ${VTKP_ISAL_INCLUDE_DIR})
  target_link_libraries(vtkpress-bench PRIVATE ${VTKP_ISAL_LIBRARY})
endif()
if(VTKP_HAVE_ZFP)
  target_link_libraries(vtkpress-bench PRIVATE ${VTKP_ZFP_LIBRARY})
endif()

add_executable(vtkpress-bench-pieces read_pieces.c)
vtkp_inside_target(vtkpress-bench-pieces)
target_link_libraries(vtkpress-bench-pieces PRIVATE vtkpress_bench_support)

# Its throttle wraps a call of glibc.
if(VTKP_HAVE_MPI AND VTKP_HAS_GLIBC)
  add_executable(vtkpress-bench-mpi mpi/main.c mpi/writers.c mpi/throttle.c mpi/pieces.c)
  vtkp_inside_target(vtkpress-bench-mpi)
  target_include_directories(vtkpress-bench-mpi PRIVATE .)
  # HDF5 must find the throttled MPI functions too.
  set_target_properties(vtkpress-bench-mpi PROPERTIES ENABLE_EXPORTS ON)
  target_link_options(vtkpress-bench-mpi PRIVATE LINKER:--wrap=pwrite64)
  target_link_libraries(vtkpress-bench-mpi PRIVATE vtkpress_bench_support vtkpress::mpi
                        $<TARGET_NAME_IF_EXISTS:vtkpress_mpi_hdf5>)
endif()

if(VTKP_HAVE_MPI AND VTKP_HAS_GLIBC)
  add_subdirectory(stream)
  add_executable(vtkpress-bench-messages mpi/messages.c zfp_format.c)
  vtkp_inside_target(vtkpress-bench-messages)
  target_include_directories(vtkpress-bench-messages PRIVATE .)
  target_link_libraries(vtkpress-bench-messages PRIVATE vtkpress_bench_support vtkpress::mpi
                        $<$<BOOL:${VTKP_HAVE_ZFP}>:${VTKP_ZFP_LIBRARY}>)
endif()
