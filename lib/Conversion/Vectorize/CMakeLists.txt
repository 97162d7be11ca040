add_kin_library(KinVectorize
  ControlFlow.cpp
  Division.cpp
  LaneFailures.cpp
  LaneMemory.cpp
  VectorPlan.cpp
  Vectorizer.cpp

  LINK_LIBS KinAnalysis KinConversionCommon
)
