add_kin_library(KinAnalysis
  ArrayAccesses.cpp
  Assumptions.cpp
  Cost.cpp
  Dependence.cpp
  LoopAccesses.cpp
  MayFail.cpp
  Polynomial.cpp
  RangeFacts.cpp
  Ranges.cpp
  Reductions.cpp
  Uniformity.cpp
  ViewSources.cpp

  LINK_LIBS KinCPUDialect KinDialect
)
