//===- Machine.cpp - What this machine can run ----------------------------===//

#include "kin/Hardware/HardwareTree.h"

#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

bool mlir::kin::runsOnThisMachine(const HardwareNode &node) {
  llvm::Triple machine(llvm::sys::getProcessTriple());
  if (llvm::Triple(node.getTriple()).getArch() != machine.getArch())
    return false;
  if (!machine.isX86())
    return node.getChip() == "generic" ||
           node.getChip() == llvm::sys::getHostCPUName();
  if (llvm::X86::parseArchX86(node.getChip(), /*Only64Bit=*/true) ==
      llvm::X86::CK_None)
    return false;

  // CPUID is slow under a hypervisor, and its answers never change.
  static const llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  llvm::SmallVector<llvm::StringRef> needed;
  llvm::X86::getFeaturesForCPU(node.getChip(), needed);
  // LLVM does not report the features that every x86-64 has, such as x87.
  return llvm::all_of(needed, [](llvm::StringRef feature) {
    auto found = present.find(feature);
    return found == present.end() || found->second;
  });
}
