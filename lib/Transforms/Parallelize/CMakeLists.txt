add_kin_library(KinParallelize
  Blocks.cpp
  Fission.cpp
  Forwarding.cpp
  Independence.cpp
  Interchange.cpp
  LaneChoice.cpp
  Lanes.cpp
  LoopTest.cpp
  Promotion.cpp
  ScheduleLoops.cpp
  Selection.cpp
  UnrollAndJam.cpp
  VersionLoops.cpp

  LINK_LIBS KinMapRules KinVectorize
)
