add_kin_library(KinPipelines
  Pipelines.cpp

  LINK_LIBS
  KinBackendPasses
  KinChecks
  KinHardwareTransforms
  KinLinkedCalls
  KinLoopTransforms
  KinMathToSleef
  KinToGPU
  KinToLLVM
  KinToLoops
  KinToParallel
  KinTransfers
  KinTransforms
)
