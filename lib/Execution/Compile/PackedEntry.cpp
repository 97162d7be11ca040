//===- PackedEntry.cpp - One way to call any entry ------------------------===//

#include "Execution/Compile/PackedEntry.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::kin;

/// The parameters that upstream's default convention makes of `type`'s inputs.
static size_t countParameters(FunctionType type) {
  size_t count = 0;
  for (Type input : type.getInputs()) {
    if (auto memref = dyn_cast<MemRefType>(input))
      count += getDescriptorWords(memref.getRank());
    else
      count += isa<UnrankedMemRefType>(input) ? 2 : 1;
  }
  return count;
}

llvm::Function *kin::addPackedEntry(llvm::Function &entry, FunctionType type,
                                    const Twine &name, Location location) {
  if (entry.arg_size() != countParameters(type)) {
    emitError(location, "the entry must take its memrefs as "
                        "descriptors, not as bare pointers");
    return nullptr;
  }

  llvm::IRBuilder<> builder(entry.getContext());
  llvm::Type *pointer = builder.getPtrTy();
  auto *packed = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), pointer, /*isVarArg=*/false),
      llvm::GlobalValue::ExternalLinkage, name, entry.getParent());
  // Which registers hold a vector argument depends on the CPU.
  for (StringRef key : {"target-cpu", "target-features", "tune-cpu"})
    if (entry.hasFnAttribute(key))
      packed->addFnAttr(entry.getFnAttribute(key));
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(entry.getContext(), "", packed));

  unsigned numSlots = 0;
  auto loadNextSlot = [&] {
    return builder.CreateLoad(
        pointer,
        builder.CreateConstGEP1_32(pointer, packed->getArg(0), numSlots++));
  };
  SmallVector<llvm::Value *> arguments;
  for (llvm::Argument &parameter : entry.args())
    arguments.push_back(builder.CreateAlignedLoad(
        parameter.getType(), loadNextSlot(), llvm::Align(1)));
  llvm::CallInst *call = builder.CreateCall(&entry, arguments);
  call->setCallingConv(entry.getCallingConv());

  for (unsigned i : llvm::seq(type.getNumResults())) {
    llvm::Value *result =
        type.getNumResults() == 1 ? call : builder.CreateExtractValue(call, i);
    builder.CreateAlignedStore(result, loadNextSlot(), llvm::Align(1));
  }
  builder.CreateRetVoid();
  return packed;
}
