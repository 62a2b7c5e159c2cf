add_subdirectory(picture)
