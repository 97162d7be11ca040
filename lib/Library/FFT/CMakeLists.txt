add_kin_component(Library
  Arithmetic.cpp
  Codelet.cpp
  CuFFTDx.cpp
  Execute.cpp
  FFTLibrary.cpp
  Fields.cpp
  MathDx.cpp
  Numbers.cpp
  Plan.cpp
  Real.cpp
  Request.cpp
  Team.cpp
  TeamTransform.cpp
  Vectors.cpp

  LINK_LIBS KinCodegen KinDispatch KinToolkit
)

# libmathdx comes as a Python package, which may be installed after the build.
find_package(Python3 QUIET COMPONENTS Interpreter)
set_source_files_properties(MathDx.cpp PROPERTIES
  COMPILE_DEFINITIONS KIN_PYTHON_PACKAGES="${Python3_SITELIB}")
