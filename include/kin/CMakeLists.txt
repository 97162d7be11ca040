add_subdirectory(Conversion)
add_subdirectory(Dialect)
