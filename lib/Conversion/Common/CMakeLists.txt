add_kin_library(KinConversionCommon
  Booleans.cpp
  BoundsChecks.cpp
  Callee.cpp
  Checks.cpp
  Complex.cpp
  Emitter.cpp
  Forall.cpp
  HostCode.cpp
  Inliner.cpp
  Kernel.cpp
  KernelMemory.cpp
  Pointers.cpp
  RuntimeSymbols.cpp
  ToLLVM.cpp
  ViewChecks.cpp

  LINK_LIBS KinBackend KinDispatch
)
