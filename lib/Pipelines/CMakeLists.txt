add_kin_library(KinPipelines
  LowerDevices.cpp
  Pipelines.cpp

  LINK_LIBS
  KinBackend
  KinMathToSleef
  KinPrepare
  KinToLLVM
  KinToLoops
  KinToParallel
  KinTransforms
)
