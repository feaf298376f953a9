add_subdirectory(GPU)
