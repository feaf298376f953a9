find_package(Python3 QUIET COMPONENTS Interpreter)
find_program(POLYLOOM_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR}
  /usr/lib/llvm-22/bin)
find_program(POLYLOOM_FILECHECK FileCheck
  PATHS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm
  NO_DEFAULT_PATH)

if(Python3_Interpreter_FOUND AND POLYLOOM_LIT AND POLYLOOM_FILECHECK)
  add_custom_target(check-polyloom
    COMMAND ${POLYLOOM_LIT} -sv --show-unsupported ${CMAKE_CURRENT_SOURCE_DIR}
      --param plugin=$<TARGET_FILE:Polyloom>
      --param output=${CMAKE_CURRENT_BINARY_DIR}
      --param llvm-tools=${LLVM_TOOLS_BINARY_DIR}
      --param sanitize=${POLYLOOM_SANITIZE}
      --param cxx=${CMAKE_CXX_COMPILER}
    COMMENT "Running the lit tests"
    USES_TERMINAL VERBATIM)
  add_dependencies(check-polyloom Polyloom PolyloomC polyloom polyloom-cc
    polyloom-c++ polyloom-flang polyloom-rustc)
else()
  add_custom_target(check-polyloom
    COMMAND ${CMAKE_COMMAND} -E echo
      "The tests need Python 3, lit and FileCheck (Debian: llvm-22-tools). Install them and run cmake again."
    COMMAND ${CMAKE_COMMAND} -E false
    VERBATIM)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(GPU/StandIn)
endif()
