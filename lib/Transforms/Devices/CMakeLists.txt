add_kin_library(KinDeviceSteps
  ContractionKernel.cpp
  Controllers.cpp
  FindParallelLoops.cpp
  GenerateDeviceSteps.cpp
  Kernels.cpp
  LibraryCalls.cpp
  ParallelLoops.cpp
  ReductionKernels.cpp
  SerialSteps.cpp

  LINK_LIBS KinArrayTransforms KinChecks KinParallelize KinSteps
)
