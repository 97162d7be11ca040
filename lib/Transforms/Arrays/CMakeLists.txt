add_kin_library(KinArrayTransforms
  Computation.cpp
  Counts.cpp
  ExpandArrays.cpp
  FuseArrays.cpp
  Fusion.cpp
  Shapes.cpp
  Stores.cpp

  LINK_LIBS KinSteps
)
