cmake_minimum_required(VERSION 3.20)
project(Polyloom VERSION 0.1.0 LANGUAGES C CXX)

# Inside another project, as under FetchContent, it changes none of its settings.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" alone)
if(NOT alone)
  set(CMAKE_UNITY_BUILD ON)
else()
  option(CMAKE_UNITY_BUILD "Compile several source files at a time" ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()
set(POLYLOOM_SANITIZE "" CACHE STRING
    "Sanitizers to build the plugin with, such as address,undefined")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build folder is laid out like an installed copy, in which the drivers
# and the CMake package find the libraries relative to themselves.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# A request for a version of LLVM admits no other, so they are asked for in turn.
set(POLYLOOM_LLVM "22;21;20;19" CACHE STRING "The versions of LLVM to look for")
foreach(major IN LISTS POLYLOOM_LLVM)
  find_package(LLVM ${major}.1 QUIET CONFIG HINTS /usr/lib/llvm-${major})
  if(LLVM_FOUND)
    break()
  endif()
endforeach()
if(NOT LLVM_FOUND)
  message(FATAL_ERROR "Found no LLVM of the versions ${POLYLOOM_LLVM}. Install "
    "one with its headers, or name its prefix in CMAKE_PREFIX_PATH.")
endif()
include(${LLVM_CMAKE_DIR}/LLVMConfigExtensions.cmake OPTIONAL)
find_path(ISL_INCLUDE_DIR isl/cpp.h REQUIRED)
find_library(ISL_ARCHIVE NAMES libisl.a isl NAMES_PER_DIR REQUIRED)
if(NOT ISL_ARCHIVE MATCHES "[.]a$" AND Polly IN_LIST LLVM_STATIC_EXTENSIONS)
  message(FATAL_ERROR "This LLVM exports Polly's isl, which would take the "
    "place of ${ISL_ARCHIVE}. Set ISL_ARCHIVE to a libisl.a.")
endif()
find_path(GMP_INCLUDE_DIR gmp.h REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)

find_package(Threads REQUIRED)

# The rest has been tried on Linux alone. Windows needs an LLVM that is one DLL,
# as MSYS2 has and a build with MSVC has not.
if(MSVC OR NOT TARGET LLVM)
  message(FATAL_ERROR "Polyloom needs an LLVM with the shared library libLLVM, "
    "and a compiler with GCC's or clang's flags.")
endif()
set(plugin_file libPolyloom${CMAKE_SHARED_MODULE_SUFFIX})
# rustc's LLVM has no type information to link against. Contraction would make
# the cost model's choices depend on the machine that built the plugin.
set(polyloom_flags -fno-rtti -ffp-contract=off
  -Wall -Wextra -Wno-missing-field-initializers -Wno-deprecated-declarations)

add_subdirectory(lib)
add_subdirectory(tools)
include(cmake/Package.cmake)
if(alone)
  add_subdirectory(test)
  include(CPack)
else()
  add_library(Polyloom::C ALIAS PolyloomC)
  target_include_directories(PolyloomC INTERFACE include ${LLVM_INCLUDE_DIRS})
  target_link_libraries(PolyloomC INTERFACE LLVM)
  # Ninja compiles a target's sources before the libraries it depends on are
  # linked, but not before such a target is done.
  add_custom_target(polyloom-ready DEPENDS Polyloom)
  include(${package}/PolyloomConfig.cmake)
  set(Polyloom_PLUGIN ${Polyloom_PLUGIN} PARENT_SCOPE)
endif()
