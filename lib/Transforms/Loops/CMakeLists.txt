add_kin_library(KinLoopTransforms
  ExpandAssignments.cpp
  ExpandIndex.cpp
  ExpandLinalg.cpp
  ExpandToLoops.cpp

  LINK_LIBS KinMapRules
)
