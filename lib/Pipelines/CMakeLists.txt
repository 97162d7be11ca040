add_kin_library(KinPipelines
  CompileGPU.cpp
  LowerDevices.cpp
  Pipelines.cpp

  LINK_LIBS
  KinCache
  KinChecks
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
