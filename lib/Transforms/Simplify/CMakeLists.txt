add_kin_library(KinSimplify
  LoopForms.cpp
  RangeFolds.cpp
  ScalarBody.cpp
  Simplify.cpp
  SimplifyPass.cpp
  StackArrays.cpp

  LINK_LIBS KinComplexToReal KinCorrections
)
