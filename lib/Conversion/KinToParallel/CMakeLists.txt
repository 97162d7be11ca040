add_kin_library(KinToParallel
  BlockedReduction.cpp
  ElementLoop.cpp
  LowerGroups.cpp
  LowerMap.cpp
  LowerParallel.cpp
  LowerReduce.cpp
  LowestFailure.cpp
  OutlineCPU.cpp
  OutlineParallel.cpp
  Outliner.cpp

  LINK_LIBS KinAtomicsToLLVM KinKernelTransforms KinVectorize
)
