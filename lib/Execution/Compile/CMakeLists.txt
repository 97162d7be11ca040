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

find_library(KIN_SLEEF sleef REQUIRED)
set_source_files_properties(SystemLinker.cpp PROPERTIES COMPILE_DEFINITIONS
  "KIN_C_COMPILER=\"${CMAKE_C_COMPILER}\";KIN_SLEEF_PATH=\"${KIN_SLEEF}\"")
