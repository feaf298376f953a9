# A CUDA driver for the tests, which runs PTX on the CPU. It is never installed.
find_package(Threads REQUIRED)
add_library(stand-in SHARED Arithmetic.cpp Driver.cpp Execute.cpp Parse.cpp
  Warps.cpp)
set_target_properties(stand-in PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/stand-in)
target_compile_options(stand-in PRIVATE -O2 -ffp-contract=off -Wall -Wextra)
target_link_libraries(stand-in PRIVATE Threads::Threads)
add_dependencies(check-polyloom stand-in)
