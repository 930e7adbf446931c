vtkp_find_library(ISAL isa-l/igzip_lib.h isal libisal-dev)
vtkp_find_library(ZFP zfp.h zfp libzfp-dev)

add_executable(vtkpress-bench main.c harness.c samples.c parts.c codec_suite.c read_suite.c
               lossy_suite.c insitu_suite.c insitu_modes.c write_suite.c
               write_case.c write_speed.c write_scaling.c write_layouts.c write_meshes.c)
vtkp_inside_target(vtkpress-bench)
target_link_libraries(vtkpress-bench PRIVATE vtkpress::static ${vtkp_libraries})
foreach(peer ISAL ZFP)
  target_compile_definitions(vtkpress-bench PRIVATE VTKP_HAVE_${peer}=${VTKP_HAVE_${peer}})
  if(VTKP_HAVE_${peer})
    target_include_directories(vtkpress-bench SYSTEM PRIVATE ${VTKP_${peer}_INCLUDE_DIR})
    target_link_libraries(vtkpress-bench PRIVATE ${VTKP_${peer}_LIBRARY})
  endif()
endforeach()
