add_kin_library(KinLoopTransforms
  ExpandIndex.cpp
  ExpandLinalg.cpp
  ExpandToLoops.cpp

  LINK_LIBS KinCodegen
)
