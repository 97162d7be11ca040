add_kin_library(KinLLVMIR
  CallChains.cpp
  DivisionRuns.cpp
  Modules.cpp
  NarrowKernels.cpp
  Rewriting.cpp
)
