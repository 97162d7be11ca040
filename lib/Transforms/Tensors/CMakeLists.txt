add_kin_library(KinTensors
  Bufferize.cpp
  Deallocate.cpp
  Destinations.cpp
  ElementwiseFusion.cpp
  Fuse.cpp
  LowerTosa.cpp
  OutlineConstants.cpp
  TensorChecks.cpp

  LINK_LIBS KinCorrections KinLoopTransforms
)
