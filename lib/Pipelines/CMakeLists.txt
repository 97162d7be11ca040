add_kin_library(KinPipelines
  Pipelines.cpp

  LINK_LIBS
  KinBackendPasses
  KinChecks
  KinHardwareTransforms
  KinLinkedCalls
  KinLoopTransforms
  KinMathToSleef
  KinParallelize
  KinToGPU
  KinToLLVM
  KinToLoops
  KinToParallel
  KinTransfers
  KinTransforms
)
