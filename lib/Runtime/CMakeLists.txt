add_subdirectory(Embedded)
# It loads the drivers of GPUs as POSIX does.
if(UNIX)
  add_subdirectory(GPU)
endif()
