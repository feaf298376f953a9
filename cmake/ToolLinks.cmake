# The tools that CMake looks for under a driver's prefix; see drivers/Tool.cpp.

add_program(polyloom-tool drivers/Tool.cpp)
add_dependencies(polyloom-cc polyloom-tool)
add_dependencies(polyloom-c++ polyloom-tool)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
foreach(tool IN ITEMS as clang-scan-deps gcc-ar gcc-ranlib llvm-addr2line llvm-ar
    llvm-nm llvm-objcopy llvm-objdump llvm-ranlib llvm-readelf llvm-strip)
  set(link ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/polyloom-${tool}${CMAKE_EXECUTABLE_SUFFIX})
  file(CREATE_LINK polyloom-tool${CMAKE_EXECUTABLE_SUFFIX} ${link} SYMBOLIC
    RESULT made)
  # Windows allows links only in its developer mode.
  if(made STREQUAL 0 OR UNIX)
    install(FILES ${link} DESTINATION bin)
  endif()
endforeach()
