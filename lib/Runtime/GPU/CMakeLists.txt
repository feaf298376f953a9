# What programs with GPU code link. It needs no toolkit, only a driver at run time.
add_library(polyloom_gpu STATIC Cuda.c Device.c OpenCl.c Run.c Transfer.c)
set_target_properties(polyloom_gpu PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  C_STANDARD 11 C_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
target_compile_options(polyloom_gpu PRIVATE -Wall -Wextra)
add_dependencies(Polyloom polyloom_gpu)
install(TARGETS polyloom_gpu ARCHIVE DESTINATION lib)
