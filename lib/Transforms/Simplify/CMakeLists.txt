add_kin_library(KinSimplify
  ScalarBody.cpp
  Simplify.cpp

  LINK_LIBS KinComplexToReal KinCorrections
)
