add_kin_library(KinExecution
  Call.cpp
  Engine.cpp
  Executable.cpp
  Run.cpp
  Symbols.cpp

  LINK_LIBS KinExport ${CMAKE_DL_LIBS}
)

set_source_files_properties(Symbols.cpp PROPERTIES
  COMPILE_DEFINITIONS KIN_SLEEF_LIBRARY="${KIN_SLEEF}")
