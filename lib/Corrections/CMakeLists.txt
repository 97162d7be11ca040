add_kin_library(KinCorrections
  Affine.cpp
  Arith.cpp
  Bufferization.cpp
  ControlFlow.cpp
  Folds.cpp
  LLVM.cpp
  MemRef.cpp
  Passes.cpp
  SCF.cpp
  Vector.cpp
  VectorMemory.cpp

  LINK_LIBS KinCodegen
)
