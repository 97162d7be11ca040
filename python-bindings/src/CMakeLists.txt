# The extension. Whoever adds this folder has found Python, and defines KinCAPI.

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# It sees no C++ of LLVM's, and nanobind needs exceptions and RTTI.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

nanobind_add_module(KinPython NOMINSIZE NB_SUPPRESS_WARNINGS
  Arrays.cpp
  Call.cpp
  Callbacks.cpp
  Context.cpp
  Dispatcher.cpp
  DLPack.cpp
  Exchange.cpp
  Exit.cpp
  Extension.cpp
  Function.cpp
  Hardware.cpp
  Module.cpp
  Printing.cpp
  Providers.cpp
  Random.cpp
  Records.cpp
  Routines.cpp
  Scalars.cpp
  Ufunc.cpp
  UfuncLoop.cpp
  Ziggurat.cpp)
target_compile_options(KinPython PRIVATE -Wall -Wextra -Wno-unused-parameter)
# See Exit.cpp.
target_link_options(KinPython PRIVATE LINKER:--wrap=__gxx_personality_v0)
target_link_libraries(KinPython PRIVATE KinCAPI Python::NumPy)
set_target_properties(KinPython PROPERTIES OUTPUT_NAME _kin INSTALL_RPATH $ORIGIN)
