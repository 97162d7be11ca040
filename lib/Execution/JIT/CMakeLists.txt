add_kin_library(KinExecution
  Call.cpp
  CompiledEntries.cpp
  Debugging.cpp
  EntryFacts.cpp
  Executable.cpp
  LoadedFunction.cpp
  Profile.cpp
  RunModule.cpp

  LINK_LIBS KinExport
)

set_source_files_properties(Executable.cpp PROPERTIES
  COMPILE_DEFINITIONS KIN_SLEEF_PATH="${KIN_SLEEF}")
