file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(Polyloom MODULE ${sources})
set_target_properties(Polyloom PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

target_include_directories(Polyloom PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(Polyloom SYSTEM PRIVATE
  ${LLVM_INCLUDE_DIRS} ${ISL_INCLUDE_DIR})
target_compile_definitions(Polyloom PRIVATE
  POLYLOOM_VERSION="${PROJECT_VERSION}")
# rustc's LLVM has no type information to link against. Contraction would make
# the cost model's choices depend on the machine that built the plugin.
target_compile_options(Polyloom PRIVATE -fno-rtti -ffp-contract=off
  -Wall -Wextra -Wno-missing-field-initializers -Wno-deprecated-declarations)

# LLVM's symbols come from the host. The host may export another isl, so ours
# is linked statically and hidden; Support/IslStreams.cpp explains the wraps.
target_link_libraries(Polyloom PRIVATE ${ISL_ARCHIVE} ${GMP_LIBRARY})
target_link_options(Polyloom PRIVATE
  LINKER:--exclude-libs,ALL LINKER:--wrap=stderr LINKER:--wrap=stdout)

if(POLYLOOM_SANITIZE)
  target_compile_options(Polyloom PRIVATE
    -fsanitize=${POLYLOOM_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(Polyloom PRIVATE -fsanitize=${POLYLOOM_SANITIZE})
endif()
