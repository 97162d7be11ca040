add_kin_library(KinLLVMIR
  CallChains.cpp
  DivisionRuns.cpp
  Rewriting.cpp
)
