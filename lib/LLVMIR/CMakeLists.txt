add_kin_library(KinLLVMIR
  CallChains.cpp
  DivisionRuns.cpp
  Modules.cpp
  Rewriting.cpp
)
