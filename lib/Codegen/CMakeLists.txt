add_kin_library(KinCodegen
  Atomics.cpp
  Callee.cpp
  Captures.cpp
  Checks.cpp
  Emitter.cpp
  ExactMath.cpp
  HostCode.cpp
  Inliner.cpp
  Kernel.cpp
  KernelMemory.cpp
  Num.cpp
  Outline.cpp
  ParallelLoops.cpp
  Pointers.cpp
  RuntimeSymbols.cpp
  TypeSizes.cpp

  LINK_LIBS KinAnalysis KinBackend KinDispatch
)

add_kin_folders()
