add_kin_library(KinKernelTransforms
  Atomics.cpp
  Collectives.cpp
  GroupControl.cpp
  HostKernel.cpp
  ItemLoops.cpp
  ItemValues.cpp
  MemorySpaces.cpp
  PrivateArrays.cpp
  Spine.cpp
  Split.cpp

  LINK_LIBS KinVectorize
)
