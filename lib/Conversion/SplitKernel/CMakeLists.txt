add_kin_library(KinSplitKernel
  Atomics.cpp
  Collectives.cpp
  GroupControl.cpp
  HostKernel.cpp
  ItemLoops.cpp
  ItemValues.cpp
  MemorySpaces.cpp
  PrivateArrays.cpp
  Split.cpp
  Spine.cpp

  LINK_LIBS KinVectorize
)
