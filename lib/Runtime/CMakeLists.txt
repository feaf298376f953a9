add_subdirectory(Embedded)
add_subdirectory(GPU)
