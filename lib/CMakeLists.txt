# In layers: a library depends only on those above it.
add_subdirectory(Runtime)
add_subdirectory(Hardware)
add_subdirectory(Dialect)
add_subdirectory(Conversion)
add_subdirectory(Backend)
add_subdirectory(Target/DPU)
add_subdirectory(Registration)
