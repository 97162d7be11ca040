//===- LargeConstants.cpp - Constants kept out of the object --------------===//

#include "Execution/Compile/LargeConstants.h"

#include "Codegen/TypeSizes.h"
#include "Support/Errors.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/IR/Constants.h"

using namespace mlir;
using namespace mlir::kin;

/// A smaller one stays, so that LLVM can fold the loads from it.
static constexpr int64_t kMinBytes = 64 << 10;
/// No C identifier ends like this, so a name with it is no C symbol.
static constexpr StringLiteral kSuffix = ".table.kin";

LargeConstants::LargeConstants(ModuleOp module) {
  for (auto global : module.getOps<memref::GlobalOp>()) {
    Attribute value = global.getConstantInitValue();
    auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(value);
    auto dense = dyn_cast_if_present<DenseIntOrFPElementsAttr>(value);
    MemRefType type = global.getType();
    if ((!resource && !dense) || !type.getElementType().isIntOrFloat())
      continue;
    ArrayRef<char> bytes = resource ? resource.getData() : dense.getRawData();
    // Translation reports a resource of the wrong size.
    if (std::ssize(bytes) < kMinBytes ||
        getArrayBytes(type) != std::ssize(bytes))
      continue;
    llvm::Align alignment(std::max<uint64_t>(global.getAlignment().value_or(1),
                                             alignof(std::max_align_t)));
    resources[global.getName()] = {bytes, alignment, resource != nullptr};
  }
}

void LargeConstants::dropValues(ModuleOp lowered) const {
  for (auto global : lowered.getOps<LLVM::GlobalOp>()) {
    if (!resources.contains(global.getName()))
      continue;
    global.removeValueAttr();
    global.setLinkage(LLVM::Linkage::External);
  }
}

void LargeConstants::rename(llvm::Module &code) const {
  for (StringRef name : resources.keys())
    if (llvm::GlobalVariable *variable = code.getNamedGlobal(name))
      variable->setName(name + kSuffix);
}

void LargeConstants::embed(llvm::Module &code) const {
  for (const auto &[name, resource] : resources) {
    llvm::GlobalVariable *variable = code.getNamedGlobal(name);
    if (!variable)
      continue;
    variable->replaceInitializer(
        llvm::ConstantDataArray::get(code.getContext(), resource.bytes));
    variable->setAlignment(resource.alignment);
    variable->setLinkage(llvm::GlobalValue::PrivateLinkage);
    // LLVM may then merge it with its copies for a library's other CPUs.
    variable->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  }
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
LargeConstants::load(StringRef symbol) const {
  if (!symbol.consume_back(kSuffix) || !resources.contains(symbol))
    return nullptr;
  auto [bytes, alignment, isBlob] = resources.at(symbol);
  if (mayBorrow && isBlob && llvm::isAddrAligned(alignment, bytes.data()))
    return llvm::MemoryBuffer::getMemBuffer({bytes.data(), bytes.size()}, "",
                                            /*RequiresNullTerminator=*/false);
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      bytes.size(), "", alignment);
  if (!buffer)
    return makeError("{0} bytes cannot be allocated", bytes.size());
  llvm::copy(bytes, buffer->getBufferStart());
  return buffer;
}
