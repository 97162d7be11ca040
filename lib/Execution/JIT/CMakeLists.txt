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
