add_kin_library(KinDPU
  DPU.cpp

  LINK_LIBS KinDialect
)
# Kin's private headers are out of reach, as they are for an outside target.
set_target_properties(KinDPU PROPERTIES INCLUDE_DIRECTORIES
  "${PROJECT_SOURCE_DIR}/include;${PROJECT_BINARY_DIR}/include;${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}")
