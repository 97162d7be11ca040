add_kin_library(KinToLoops
  Launches.cpp
  MapsToLoops.cpp
  Overlap.cpp

  LINK_LIBS KinAtomicsToLLVM KinComplexToReal KinKernelTransforms
)
