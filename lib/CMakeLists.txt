# The plugin and the C API share all code but their entry points.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(Runtime/|CAPI/|Plugin/Plugin.cpp)")
add_library(PolyloomObjects OBJECT ${sources})

# Each folder is compiled as one file, so the private names in it must differ.
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(PolyloomObjects PROPERTIES UNITY_BUILD_MODE GROUP)
target_precompile_headers(PolyloomObjects PRIVATE Precompiled.h)

target_include_directories(PolyloomObjects PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(PolyloomObjects SYSTEM PUBLIC
  ${LLVM_INCLUDE_DIRS} ${ISL_INCLUDE_DIR} ${GMP_INCLUDE_DIR})
target_compile_definitions(PolyloomObjects PUBLIC
  POLYLOOM_VERSION="${PROJECT_VERSION}")
target_compile_options(PolyloomObjects PUBLIC ${polyloom_flags})

# The time of a compilation goes to isl, and -O3 would only slow this build.
target_compile_options(PolyloomObjects PUBLIC $<$<CONFIG:Release>:-O2>)

target_link_libraries(PolyloomObjects PUBLIC PolyloomBitcode)

# The host may export another isl, so ours is linked statically and hidden;
# IslStreams.cpp and IslMeter.h in Support explain the wraps. On other systems a
# library's calls stay inside it anyway.
target_link_libraries(PolyloomObjects PUBLIC ${ISL_ARCHIVE} ${GMP_LIBRARY})
if(NOT APPLE AND NOT WIN32)
  target_link_options(PolyloomObjects PUBLIC LINKER:--exclude-libs,ALL
    LINKER:--wrap=__gmpz_mul LINKER:--wrap=__gmpz_cmp)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(PolyloomObjects PUBLIC
    LINKER:--wrap=stderr LINKER:--wrap=stdout)
endif()

if(POLYLOOM_SANITIZE)
  target_compile_options(PolyloomObjects PUBLIC
    -fsanitize=${POLYLOOM_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(PolyloomObjects PUBLIC -fsanitize=${POLYLOOM_SANITIZE})
endif()

# LLVM's symbols come from the host.
add_library(Polyloom MODULE Plugin/Plugin.cpp)
target_link_libraries(Polyloom PRIVATE PolyloomObjects)
if(APPLE)
  target_link_options(Polyloom PRIVATE LINKER:-undefined,dynamic_lookup)
elseif(WIN32)
  target_link_libraries(Polyloom PRIVATE LLVM)
endif()
install(TARGETS Polyloom DESTINATION lib)
# Adds it to a copy that was built for another LLVM, where the drivers find it.
install(TARGETS Polyloom DESTINATION lib/polyloom/${LLVM_VERSION_MAJOR}
  COMPONENT plugin EXCLUDE_FROM_ALL)

add_library(PolyloomC SHARED CAPI/Polyloom.cpp)
target_link_libraries(PolyloomC PRIVATE PolyloomObjects LLVM)
set_target_properties(PolyloomC PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
install(TARGETS PolyloomC DESTINATION lib)

add_subdirectory(Runtime)
