//===- LargeConstants.cpp - Large constants that stay out of the object ---===//

#include "Execution/JIT/LargeConstants.h"

#include "Codegen/TypeSizes.h"
#include "Support/Errors.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::kin;

/// A smaller one stays, so that LLVM can fold the loads from it.
static constexpr int64_t kFewestBytes = 64 << 10;
/// No C identifier ends like this, so a name with it is no library's.
static constexpr StringLiteral kSuffix = ".table.kin";

Tables::Tables(ModuleOp module) {
  for (auto global : module.getOps<memref::GlobalOp>()) {
    auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(
        global.getConstantInitValue());
    MemRefType type = global.getType();
    if (!resource || !type.getElementType().isIntOrFloat())
      continue;
    ArrayRef<char> bytes = resource.getData();
    // Translation reports a resource of the wrong size.
    if (std::ssize(bytes) < kFewestBytes ||
        getArrayBytes(type) != std::ssize(bytes))
      continue;
    llvm::Align alignment(std::max<uint64_t>(global.getAlignment().value_or(1),
                                             alignof(std::max_align_t)));
    tables[global.getName()] = {bytes, alignment};
  }
}

void Tables::dropValues(ModuleOp lowered) const {
  for (auto global : lowered.getOps<LLVM::GlobalOp>()) {
    if (!tables.contains(global.getName()))
      continue;
    global.removeValueAttr();
    global.setLinkage(LLVM::Linkage::External);
  }
}

void Tables::rename(llvm::Module &code) const {
  for (StringRef name : tables.keys())
    if (llvm::GlobalVariable *variable = code.getNamedGlobal(name))
      variable->setName(name + kSuffix);
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
Tables::load(StringRef symbol) const {
  if (!symbol.consume_back(kSuffix) || !tables.contains(symbol))
    return nullptr;
  auto [bytes, alignment] = tables.at(symbol);
  if (mayBorrow && llvm::isAddrAligned(alignment, bytes.data()))
    return llvm::MemoryBuffer::getMemBuffer({bytes.data(), bytes.size()}, "",
                                            /*RequiresNullTerminator=*/false);
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      bytes.size(), "", alignment);
  if (!buffer)
    return makeError("{0} bytes cannot be allocated", bytes.size());
  llvm::copy(bytes, buffer->getBufferStart());
  return buffer;
}
