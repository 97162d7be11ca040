add_kin_library(KinToParallel
  BlockedReduction.cpp
  ElementLoop.cpp
  LowerLaunch.cpp
  LowerMap.cpp
  LowerParallel.cpp
  LowerReduce.cpp
  LowestFailure.cpp
  OutlineCPU.cpp
  Outliner.cpp

  LINK_LIBS KinAtomicsToLLVM KinKernelTransforms KinVectorize
)
