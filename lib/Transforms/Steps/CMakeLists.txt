add_kin_library(KinSteps
  Accumulator.cpp
  Constants.cpp
  Contraction.cpp
  EmitContraction.cpp
  EmitNest.cpp
  FindSteps.cpp
  GenerateSteps.cpp
  Generator.cpp
  Layouts.cpp
  Lifetimes.cpp
  MicroKernel.cpp
  Nest.cpp
  Packing.cpp
  RowGroups.cpp
  RowTiles.cpp
  Wraps.cpp

  LINK_LIBS KinLoopTransforms KinVectorize
)
