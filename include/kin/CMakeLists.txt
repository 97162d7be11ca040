add_subdirectory(Conversion)
add_subdirectory(Corrections)
add_subdirectory(Dialect)
add_subdirectory(Transforms)
