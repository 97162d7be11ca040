add_kin_library(KinToParallel
  BlockedReduction.cpp
  ElementLoop.cpp
  Fold.cpp
  LowerMap.cpp
  LowerParallel.cpp
  LowerReduce.cpp
  OutlineParallel.cpp
  Outliner.cpp
  ScalarBody.cpp

  LINK_LIBS KinVectorize
)
