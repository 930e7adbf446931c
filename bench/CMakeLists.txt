vtkp_find_library(ISAL isa-l/igzip_lib.h isal libisal-dev)

add_executable(vtkpress-bench main.c harness.c samples.c parts.c codec_suite.c read_suite.c
               write_suite.c
               write_case.c write_speed.c write_scaling.c write_layouts.c write_meshes.c)
vtkp_inside_target(vtkpress-bench)
target_compile_definitions(vtkpress-bench PRIVATE VTKP_HAVE_ISAL=${VTKP_HAVE_ISAL})
target_link_libraries(vtkpress-bench PRIVATE vtkpress::static ${vtkp_libraries})
if(VTKP_HAVE_ISAL)
  target_include_directories(vtkpress-bench SYSTEM PRIVATE ${VTKP_ISAL_INCLUDE_DIR})
  target_link_libraries(vtkpress-bench PRIVATE ${VTKP_ISAL_LIBRARY})
endif()
