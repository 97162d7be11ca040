add_kin_library(KinCompile
  CodeGen.cpp
  Compiler.cpp
  DiagnosticPrinter.cpp
  EntryFacts.cpp
  HostLinks.cpp
  HostModule.cpp
  Machine.cpp
  PackedEntry.cpp
  SystemLinker.cpp
  Tables.cpp

  LINK_LIBS KinBackendCommon KinPipelines
)

set_source_files_properties(SystemLinker.cpp PROPERTIES
  COMPILE_DEFINITIONS KIN_C_COMPILER="${CMAKE_C_COMPILER}")
