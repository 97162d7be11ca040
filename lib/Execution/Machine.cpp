//===- Machine.cpp - The hardware that code can run on here ---------------===//

#include "kin/Execution/Machine.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::kin;

static bool isCPU(const HardwareNode &node) {
  return !node.getTriple().empty();
}

bool kin::canRunEntry(const HardwareNode &node) {
  return node.getBackend() == kHostBackend &&
         (!isCPU(node) || runsOnThisMachine(node));
}

static LogicalResult emitMissingCPU(Operation *function, StringRef cpu,
                                    const HardwareTree &tree) {
  return function->emitError()
         << "this machine cannot run code for " << cpu << "; its CPU is "
         << tree.lookup(kNativeHardware)->getName();
}

LogicalResult kin::checkEntryCanRun(Operation *entry,
                                    const ModuleHardware &hardware,
                                    StringRef option) {
  const HardwareNode *node = hardware.lookupOption(option);
  if (!node)
    return failure();
  if (entry->hasAttr(KinDialect::kHardwareAttrName))
    node = &hardware.getHardware(entry);
  if (canRunEntry(*node))
    return success();
  if (node->getBackend() == kHostBackend)
    return emitMissingCPU(entry, node->getName(), hardware.getTree());

  InFlightDiagnostic error = entry->emitError()
                             << "the entry needs hardware with the host back "
                                "end, but "
                             << node->getName() << " has ";
  if (node->getBackend().empty())
    return error << "no back end";
  return error << "the back end " << node->getBackend();
}

LogicalResult kin::checkCodeCanRun(ModuleOp module, const HardwareTree &tree) {
  // Lowering leaves only the chip. The first node to have it introduced it.
  llvm::StringSet<> present;
  llvm::StringMap<StringRef> missing;
  for (const HardwareNode *node : tree.getNodes()) {
    if (!isCPU(*node))
      continue;
    if (runsOnThisMachine(*node))
      present.insert(node->getChip());
    else
      missing.try_emplace(node->getChip(), node->getName());
  }
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    std::optional<StringRef> chip = function.getTargetCpu();
    if (chip && !function.isExternal() && !present.contains(*chip))
      return emitMissingCPU(
          function, missing.try_emplace(*chip, *chip).first->second, tree);
  }
  return success();
}
