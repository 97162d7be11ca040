//===- LibraryCalls.cpp - The host's calls of a device's library ----------===//

#include "Transforms/Devices/DeviceSteps.h"

#include "Analysis/ViewSources.h"
#include "Codegen/HostCode.h"
#include "Dialect/Link.h"
#include "Dispatch/Report.h"
#include "kin/Backend/GPUBackend.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/BinaryFormat/Magic.h"

using namespace mlir;
using namespace mlir::kin;

static bool linksOnlyHostCode(func::FuncOp callee, const GPUBackend &backend) {
  bool isForHost = false, isForDevice = false;
  // A file that cannot be read is reported by whoever links it.
  captureError(callee.getContext(), [&] {
    auto files = readLinkedFiles(callee.getOperation());
    if (failed(files))
      return;
    for (const LinkedFile &file : *files) {
      using llvm::file_magic;
      StringRef contents = file.contents->getBuffer();
      file_magic kind = llvm::identify_magic(contents);
      isForDevice |= backend.canLink(contents);
      isForHost |= kind == file_magic::archive ||
                   kind == file_magic::elf_relocatable ||
                   kind == file_magic::elf_shared_object;
    }
  });
  return isForHost && !isForDevice;
}

bool ControllerBuilder::isHostLibrary(func::FuncOp callee,
                                      const HardwareNode &node,
                                      bool isVendors) {
  if (!callee || !callee.isExternal())
    return false;
  const GPUBackend *backend = lookupGPUBackend(callee.getContext(), node);
  if (!backend)
    return true;
  if (!isVendors || !backend->getLimits(node).hasPlainAddresses ||
      !callee->hasAttr(KinDialect::kLinkAttrName))
    return false;
  auto [known, isNew] = linksHostCode.try_emplace({callee, &node});
  if (isNew)
    known->second = linksOnlyHostCode(callee, *backend);
  return known->second;
}

static void markArgument(OpOperand &argument, StringRef name) {
  auto call = cast<func::CallOp>(argument.getOwner());
  Builder b(call);
  SmallVector<Attribute> all(call.getNumOperands(), b.getDictionaryAttr({}));
  if (ArrayAttr earlier = call.getArgAttrsAttr())
    llvm::copy(earlier, all.begin());
  Attribute &own = all[argument.getOperandNumber()];
  NamedAttrList marks(cast<DictionaryAttr>(own));
  marks.set(name, b.getUnitAttr());
  own = marks.getDictionary(b.getContext());
  call.setArgAttrsAttr(b.getArrayAttr(all));
}

void kin::markLibraryCall(func::CallOp call, func::FuncOp callee,
                          const HardwareNode &node) {
  call->setAttr(KinDialect::kHardwareAttrName,
                HardwareAttr::get(call.getContext(), node.getName()));
  StringRef readOnly = LLVM::LLVMDialect::getReadonlyAttrName();
  for (OpOperand &argument : call->getOpOperands()) {
    if (!isa<BaseMemRefType>(argument.get().getType()))
      continue;
    if (getUnderlyingArray(argument.get()).getDefiningOp<memref::AllocaOp>())
      markArgument(argument, KinDialect::kHostAttrName);
    if (callee.getArgAttr(argument.getOperandNumber(), readOnly))
      markArgument(argument, readOnly);
  }
}

void kin::markInputs(func::FuncOp controller) {
  auto count =
      controller->getAttrOfType<IntegerAttr>(KinDialect::kVendorAttrName);
  auto isInput = [&](BlockArgument argument) {
    auto writable = controller.getArgAttrOfType<BoolAttr>(
        argument.getArgNumber(), "bufferization.writable");
    return argument.getArgNumber() < count.getInt() ||
           (writable && !writable.getValue());
  };
  if (!count)
    return;
  controller.walk([&](func::CallOp call) {
    for (OpOperand &operand : call->getOpOperands())
      if (auto argument =
              dyn_cast<BlockArgument>(getUnderlyingArray(operand.get()));
          isLibraryCall(call) && argument &&
          isa<BaseMemRefType>(argument.getType()) &&
          argument.getOwner() == &controller.front() && isInput(argument))
        markArgument(operand, LLVM::LLVMDialect::getReadonlyAttrName());
  });
}
