add_kin_library(KinLoopTransforms
  ExpandAssignments.cpp
  ExpandIndex.cpp
  ExpandLinalg.cpp
  ExpandSoftmax.cpp
  ExpandToLoops.cpp

  LINK_LIBS KinMapRules
)
