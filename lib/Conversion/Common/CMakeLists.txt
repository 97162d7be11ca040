add_kin_library(KinConversionCommon
  Booleans.cpp
  BoundsChecks.cpp
  Callee.cpp
  Checks.cpp
  Emitter.cpp
  Forall.cpp
  HostCode.cpp
  Inliner.cpp
  Kernel.cpp
  KernelMemory.cpp
  Num.cpp
  Pointers.cpp
  RuntimeSymbols.cpp
  ToLLVM.cpp
  ViewChecks.cpp

  LINK_LIBS KinBackend KinDispatch
)
