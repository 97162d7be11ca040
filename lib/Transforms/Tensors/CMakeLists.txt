add_kin_library(KinTensors
  Bufferize.cpp
  Deallocate.cpp
  Destinations.cpp
  ElementwiseFusion.cpp
  Fuse.cpp
  LowerTosa.cpp
  OutlineConstants.cpp
  Placements.cpp
  TensorChecks.cpp

  LINK_LIBS KinCorrections KinLoopTransforms
)
