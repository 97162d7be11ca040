//===- PrivateBytes.cpp - The size of kernels' private arrays -------------===//

#include "Backend/SPIRV/Steps.h"

#include "Codegen/ABI/DeviceMetadata.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace mlir;
using namespace mlir::kin;

using Sizes = DenseMap<const llvm::Function *, uint64_t>;

/// A driver may inline every call, so each has arrays of its own.
static uint64_t countBytes(const llvm::Function &function,
                           const Sizes &callees) {
  uint64_t total = 0;
  for (const llvm::Instruction &op : llvm::instructions(function)) {
    uint64_t bytes = 0;
    if (const auto *call = dyn_cast<llvm::CallBase>(&op))
      bytes = callees.lookup(call->getCalledFunction());
    else if (const auto *array = dyn_cast<llvm::AllocaInst>(&op))
      bytes = array->getAllocationSize(function.getDataLayout())
                  .value_or(llvm::TypeSize::getZero());
    total = llvm::SaturatingAdd(total, bytes);
  }
  return total;
}

gpu::KernelTableAttr opencl::describePrivateBytes(gpu::GPUModuleOp source,
                                                  llvm::Module &code) {
  Sizes sizes;
  llvm::CallGraph calls(code);
  for (llvm::CallGraphNode *node : llvm::post_order(&calls))
    if (const llvm::Function *function = node->getFunction())
      sizes.insert({function, countBytes(*function, sizes)});

  Builder b(source);
  SmallVector<gpu::KernelMetadataAttr> kernels;
  for (auto kernel : source.getOps<LLVM::LLVMFuncOp>()) {
    const llvm::Function *entry = code.getFunction(kernel.getName());
    if (!entry || !entry->hasKernelCallingConv() || sizes.lookup(entry) == 0)
      continue;
    int64_t bytes = std::min<uint64_t>(sizes.lookup(entry), INT64_MAX);
    kernels.push_back(gpu::KernelMetadataAttr::get(
        kernel, b.getDictionaryAttr(b.getNamedAttr(
                    kPrivateBytesName, b.getI64IntegerAttr(bytes)))));
  }
  return kernels.empty() ? nullptr
                         : gpu::KernelTableAttr::get(b.getContext(), kernels);
}
