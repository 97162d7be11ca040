# The extension, and the package around it in build/python.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
add_subdirectory(src)

set(package ${PROJECT_BINARY_DIR}/python/kin)
set_target_properties(KinPython PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

# Links, so that an edit to the package needs no build.
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kin
  kin/[a-z]* kin/_*.py kin/_*.pyi)
foreach(entry ${entries})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kin/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
configure_file(kin-python.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kin-python @ONLY)

# What a wheel holds besides the Python files. pip puts libmathdx beside it.
set_property(TARGET KinCAPI APPEND PROPERTY INSTALL_RPATH $ORIGIN/../nvidia/cu13/lib)
install(TARGETS KinPython KinCAPI
  LIBRARY DESTINATION kin COMPONENT python EXCLUDE_FROM_ALL)
