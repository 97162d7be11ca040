add_kin_library(KinVectorize
  ControlFlow.cpp
  Division.cpp
  LaneAccesses.cpp
  LaneFailures.cpp
  LaneMemory.cpp
  Simplify.cpp
  VectorPlan.cpp
  Vectorizer.cpp

  LINK_LIBS KinAnalysis KinConversionCommon
)
