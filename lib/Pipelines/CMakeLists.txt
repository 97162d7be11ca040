add_kin_library(KinPipelines
  CompileGPU.cpp
  LowerDevices.cpp
  Pipelines.cpp

  LINK_LIBS
  KinBackend
  KinLinkedCalls
  KinMathToSleef
  KinPrepare
  KinToGPU
  KinToLLVM
  KinToLoops
  KinToParallel
  KinTransfers
  KinTransforms
)
