add_kin_library(KinVectorize
  AccessRuns.cpp
  ControlFlow.cpp
  Division.cpp
  LaneAccesses.cpp
  LaneFailures.cpp
  LaneMemory.cpp
  LaneRows.cpp
  Simplify.cpp
  VectorPlan.cpp
  Vectorizer.cpp

  LINK_LIBS KinAnalysis KinComplexToReal KinCorrections
)
