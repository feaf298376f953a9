# What an installed copy has beside its programs and libraries, and the .deb.

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/Polyloom)
get_target_property(llvm_library LLVM LOCATION)
set(c_library libPolyloomC${CMAKE_SHARED_LIBRARY_SUFFIX})
if(NOT APPLE AND NOT WIN32)
  string(APPEND c_library .${PROJECT_VERSION_MAJOR})
endif()
configure_file(cmake/PolyloomConfig.cmake.in ${package}/PolyloomConfig.cmake
  @ONLY)
write_basic_package_version_file(${package}/PolyloomConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
configure_file(include/polyloom-c/Polyloom.h include/polyloom-c/Polyloom.h
  COPYONLY)

install(DIRECTORY ${package} DESTINATION lib/cmake)
install(DIRECTORY include/polyloom-c DESTINATION include)
install(DIRECTORY docs examples DESTINATION share/doc/polyloom)
install(FILES README.md LICENSE DESTINATION share/doc/polyloom)
install(FILES LICENSE DESTINATION share/doc/polyloom RENAME copyright)

set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME polyloom)
set(CPACK_PACKAGE_CONTACT "The Polyloom project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
  "polyhedral loop optimizer for LLVM ${llvm}")
set(CPACK_PACKAGE_DESCRIPTION
  "A pass plugin for clang, flang and rustc, with compiler drivers and a C API.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${llvm}, libllvm${llvm}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "libomp-${llvm}-dev, lld-${llvm}, llvm-${llvm}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-${llvm}, llvm-${llvm}-dev")
