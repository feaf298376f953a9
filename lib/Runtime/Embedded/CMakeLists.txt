# The embedded runtime as bitcode, in a library of two arrays. Basics.h has the
# rules for its C.
find_program(POLYLOOM_CLANG NAMES clang clang-${LLVM_VERSION_MAJOR}
  PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH
  DOC "The clang that compiles the embedded runtime")
if(NOT POLYLOOM_CLANG)
  message(FATAL_ERROR "Part of Polyloom is compiled to bitcode by the clang of "
    "LLVM ${LLVM_VERSION_MAJOR}, and ${LLVM_TOOLS_BINARY_DIR} has none. "
    "Install it (Debian: clang-${LLVM_VERSION_MAJOR}; conda-forge: clangxx), "
    "or set POLYLOOM_CLANG.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB headers CONFIGURE_DEPENDS *.h)
list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE lines)
string(JOIN "" lines ${lines})
file(GENERATE OUTPUT All.c CONTENT "${lines}")

# WebAssembly has both pointer widths and the plainest ABI, and clang needs no
# back end to write its IR. Optimizing is left to the target that gets the code:
# it would build in a byte order and calls of the C library.
foreach(width 32 64)
  add_custom_command(OUTPUT Embedded${width}.bc
    COMMAND ${POLYLOOM_CLANG} --no-default-config --target=wasm${width}
      -std=c17 -O0 -nostdinc -fno-builtin -ffp-contract=off
      -fvisibility=default -fPIC
      -fdiscard-value-names -Wall -Wextra -Werror=padded
      -emit-llvm -c All.c -o Embedded${width}.bc
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/All.c ${sources} ${headers}
      ${POLYLOOM_CLANG}
    VERBATIM)
  add_custom_command(OUTPUT Embedded${width}.c
    COMMAND ${CMAKE_COMMAND} -DNAME=PolyloomBitcode${width}
      -DINPUT=Embedded${width}.bc -DOUTPUT=Embedded${width}.c
      -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/Embedded${width}.bc
      ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    VERBATIM)
endforeach()

add_library(PolyloomBitcode STATIC Embedded32.c Embedded64.c)
set_target_properties(PolyloomBitcode PROPERTIES C_VISIBILITY_PRESET hidden
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
