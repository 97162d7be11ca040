//===- GPUToLLVM.cpp - Device code to the LLVM dialect --------------------===//

#include "Conversion/GPUToLLVM/GPUToLLVM.h"

#include "Conversion/GPUToLLVM/Steps.h"
#include "Corrections/Corrections.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

void kin::buildGPUToLLVMPipeline(OpPassManager &pm,
                                 const DeviceTarget &target) {
  // It comes first, since upstream takes an atomic load for a plain one.
  pm.addPass(createExpandForDevicePass(target));
  pm.addPass(createExpandAccessesPass());
  pm.addPass(createExpandVectorsPass());
  pm.addPass(createSCFToBranchesPass());
  pm.addPass(createDeviceToLLVMPass(target));
}

void kin::getGPUToLLVMDialects(DialectRegistry &registry) {
  registry
      .insert<affine::AffineDialect, arith::ArithDialect,
              cf::ControlFlowDialect, complex::ComplexDialect, gpu::GPUDialect,
              index::IndexDialect, LLVM::LLVMDialect, math::MathDialect,
              memref::MemRefDialect, scf::SCFDialect, tensor::TensorDialect,
              ub::UBDialect, vector::VectorDialect>();
}
