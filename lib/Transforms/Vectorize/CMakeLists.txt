add_kin_library(KinVectorize
  ControlFlow.cpp
  Division.cpp
  InterleaveGroups.cpp
  LaneAccesses.cpp
  LaneFailures.cpp
  LaneMemory.cpp
  Loops.cpp
  Reductions.cpp
  Transpose.cpp
  VectorPlan.cpp
  Vectorize.cpp
  Vectorizer.cpp

  LINK_LIBS KinSimplify
)
