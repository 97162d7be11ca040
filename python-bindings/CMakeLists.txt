# The extension, and the package around it in build/python.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# It sees no C++ of LLVM's, and nanobind needs exceptions and RTTI.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

nanobind_add_module(KinPython NOMINSIZE NB_SUPPRESS_WARNINGS
  src/Arrays.cpp
  src/Call.cpp
  src/Callbacks.cpp
  src/Context.cpp
  src/Dispatcher.cpp
  src/DLPack.cpp
  src/Exchange.cpp
  src/Exit.cpp
  src/Extension.cpp
  src/Function.cpp
  src/Hardware.cpp
  src/Module.cpp
  src/Printing.cpp
  src/Providers.cpp
  src/Random.cpp
  src/Records.cpp
  src/Routines.cpp
  src/Scalars.cpp
  src/Ufunc.cpp
  src/UfuncLoop.cpp)
target_compile_options(KinPython PRIVATE -Wall -Wextra -Wno-unused-parameter)
# See src/Exit.cpp.
target_link_options(KinPython PRIVATE LINKER:--wrap=__gxx_personality_v0)
target_link_libraries(KinPython PRIVATE KinCAPI Python::NumPy)

set(package ${PROJECT_BINARY_DIR}/python/kin)
set_target_properties(KinPython PROPERTIES
  OUTPUT_NAME _kin
  LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH $ORIGIN)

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
