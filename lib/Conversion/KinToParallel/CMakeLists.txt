add_kin_library(KinToParallel
  BlockedReduction.cpp
  ElementLoop.cpp
  Fold.cpp
  ItemLoop.cpp
  LowerLaunch.cpp
  LowerMap.cpp
  LowerParallel.cpp
  LowerReduce.cpp
  LowestFailure.cpp
  OutlineParallel.cpp
  Outliner.cpp
  ScalarBody.cpp

  LINK_LIBS KinAtomicsToLLVM KinKernelTransforms KinVectorize
)
