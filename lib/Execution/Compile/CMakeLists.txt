add_kin_library(KinCompile
  DiagnosticPrinter.cpp
  HostCompiler.cpp
  HostLinks.cpp
  HostLowering.cpp
  LargeConstants.cpp
  Machine.cpp
  SystemLinker.cpp

  LINK_LIBS KinLLVMIR KinPipelines KinSupport
)

set_source_files_properties(SystemLinker.cpp PROPERTIES
  COMPILE_DEFINITIONS KIN_C_COMPILER="${CMAKE_C_COMPILER}")
