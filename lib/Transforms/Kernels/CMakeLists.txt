add_kin_library(KinKernelTransforms
  Atomics.cpp
  Collectives.cpp
  ContextArrays.cpp
  ControlFlow.cpp
  GroupLoop.cpp
  HostKernel.cpp
  MemorySpaces.cpp
  PrivateArrays.cpp
  Segments.cpp
  SplitKernels.cpp
  TrimItemLoop.cpp

  LINK_LIBS KinSimplify
)
