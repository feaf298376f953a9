# A driver starts once for each file of a build, so it has the little of LLVM
# that it needs inside, and loads no libLLVM.
add_library(PolyloomDriver STATIC
  drivers/Clang.cpp drivers/Installation.cpp drivers/Launchers.cpp
  drivers/Polly.cpp drivers/Process.cpp drivers/Request.cpp drivers/Rust.cpp
  drivers/CommandLine.cpp drivers/Link.cpp drivers/RustCommand.cpp
  ../lib/Support/Names.cpp ../lib/Support/Options.cpp ../lib/Support/Text.cpp)
set_target_properties(PolyloomDriver PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(PolyloomDriver PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(PolyloomDriver SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
# A release of Rust that has this LLVM.
set(rust_19 1.86)
set(rust_20 1.90)
set(rust_21 1.94)
set(rust_22 1.95)
target_compile_definitions(PolyloomDriver PUBLIC
  POLYLOOM_PLUGIN_FILE="${plugin_file}"
  POLYLOOM_LIBRARY_SUFFIX="${CMAKE_SHARED_LIBRARY_SUFFIX}"
  POLYLOOM_RUST="Rust ${rust_${LLVM_VERSION_MAJOR}}"
  POLYLOOM_VERSION="${PROJECT_VERSION}"
  POLYLOOM_LLVM_MAJOR="${LLVM_VERSION_MAJOR}"
  POLYLOOM_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
target_compile_options(PolyloomDriver PUBLIC ${polyloom_flags})
# As targets, these two would bring zlib, zstd and Z3 along.
target_link_libraries(PolyloomDriver PUBLIC $<TARGET_FILE:LLVMSupport>
  $<TARGET_FILE:LLVMDemangle> ${CMAKE_DL_LIBS} Threads::Threads)
if(APPLE)
  target_link_options(PolyloomDriver PUBLIC LINKER:-dead_strip)
elseif(WIN32)
  target_link_libraries(PolyloomDriver PUBLIC psapi shell32 ole32 uuid advapi32
    ws2_32 ntdll)
else()
  target_link_options(PolyloomDriver PUBLIC LINKER:--gc-sections)
endif()

function(add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE PolyloomDriver)
  install(TARGETS ${name} DESTINATION bin)
endfunction()

set(drivers polyloom-cc polyloom-c++ polyloom-flang polyloom-rustc)
set(hosts Clang ClangXX Flang Rustc)
foreach(driver host IN ZIP_LISTS drivers hosts)
  add_program(${driver} drivers/Main.cpp)
  target_compile_definitions(${driver} PRIVATE POLYLOOM_HOST=${host})
endforeach()
include(${PROJECT_SOURCE_DIR}/cmake/ToolLinks.cmake)

file(GLOB sources CONFIGURE_DEPENDS polyloom/*.cpp)
add_program(polyloom ${sources} ../lib/Support/RunProfile.cpp)

add_custom_target(update-options
  COMMAND polyloom options > ${PROJECT_SOURCE_DIR}/docs/options.md VERBATIM)
