find_library(KIN_SLEEF sleef REQUIRED)

add_kin_library(KinExecution
  Call.cpp
  CodeGen.cpp
  Compile.cpp
  Compiler.cpp
  DeviceCode.cpp
  DiagnosticPrinter.cpp
  Executable.cpp
  HostArray.cpp
  Layout.cpp
  Machine.cpp
  Npy.cpp
  NpyHeader.cpp
  OutputFiles.cpp
  PackedEntry.cpp
  Run.cpp
  Signature.cpp
  Strides.cpp
  Symbols.cpp
  TextReader.cpp
  TextWriter.cpp

  LINK_LIBS
  KinPipelines
  KinRuntime
  ${CMAKE_DL_LIBS}
)

set_source_files_properties(Symbols.cpp PROPERTIES
  COMPILE_DEFINITIONS KIN_SLEEF_LIBRARY="${KIN_SLEEF}")
