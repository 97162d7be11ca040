add_kin_library(KinToLoops
  Launches.cpp
  MapsToLoops.cpp

  LINK_LIBS KinAtomicsToLLVM KinComplexToReal KinKernelTransforms KinMapRules
)
