//===- Builtin.cpp - The hardware that Kin always knows -------------------===//

#include "kin/Hardware/HardwareTree.h"

#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir::kin;
using llvm::StringRef;

/// This machine's system, on the architecture `arch`.
static std::string getTripleFor(llvm::Triple::ArchType arch) {
  llvm::Triple triple(llvm::sys::getProcessTriple());
  triple.setArch(arch);
  return triple.str();
}

static HardwareSpec describeCPU(StringRef name, StringRef parent,
                                llvm::Triple::ArchType arch, StringRef chip,
                                unsigned vectorBits, bool fusedMultiplyAdd) {
  HardwareSpec spec(name, parent);
  spec.backend = kHostBackend;
  spec.triple = getTripleFor(arch);
  spec.chip = chip;
  spec.vectorBits = vectorBits;
  spec.vectorRegisters =
      vectorBits == 512 || arch == llvm::Triple::aarch64 ? 32 : 16;
  // What most cores with these registers have.
  spec.cacheBytes = vectorBits == 512 ? 1 << 20 : 512 << 10;
  spec.capabilities = {{Capability::FusedMultiplyAdd, fusedMultiplyAdd}};
  return spec;
}

static std::vector<HardwareSpec> describeCPUs() {
  using llvm::Triple;
  Triple::ArchType arch = Triple(llvm::sys::getProcessTriple()).getArch();
  return {
      describeCPU(kBaselineHardware, "generic", arch,
                  arch == Triple::x86_64 ? "x86-64" : "generic", 128,
                  arch == Triple::aarch64),
      describeCPU("x86_64_v2", "cpu", Triple::x86_64, "x86-64-v2", 128, false),
      describeCPU("x86_64_v3", "x86_64_v2", Triple::x86_64, "x86-64-v3", 256,
                  true),
      describeCPU("x86_64_v4", "x86_64_v3", Triple::x86_64, "x86-64-v4", 512,
                  true),
      describeCPU("aarch64", "cpu", Triple::aarch64, "generic", 128, true),
  };
}

static std::vector<HardwareSpec> describeGPUs() {
  std::vector<HardwareSpec> specs;
  specs.emplace_back("gpu", "generic").capabilities = {
      {Capability::OwnMemory, true}, {Capability::FusedMultiplyAdd, true}};

  specs.emplace_back("cuda", "gpu").backend = "nvvm";
  StringRef previous = "cuda";
  for (StringRef chip : {"sm_75", "sm_80", "sm_90", "sm_100"}) {
    specs.emplace_back(chip, previous).chip = chip;
    previous = chip;
  }

  specs.emplace_back("rocm", "gpu").backend = "rocdl";
  for (StringRef chip : {"gfx90a", "gfx942", "gfx1100"})
    specs.emplace_back(chip, "rocm").chip = chip;

  specs.emplace_back("spirv", "gpu").backend = "spirv";
  return specs;
}

HardwareTree HardwareTree::createBuiltin() {
  HardwareTree tree;
  HardwareSpec root("generic", "");
  root.capabilities = {{Capability::F16, true},
                       {Capability::F64, true},
                       {Capability::Atomics64, true},
                       {Capability::OrderedAtomics, true}};
  tree.insert(root, nullptr);

  const HardwareNode *native = nullptr;
  for (const HardwareSpec &spec : describeCPUs()) {
    const HardwareNode *node = llvm::cantFail(tree.add(spec));
    if (!native || runsOnThisMachine(*node))
      native = node;
  }
  tree.nodesByName[kNativeHardware] = native;

  for (const HardwareSpec &spec : describeGPUs())
    llvm::cantFail(tree.add(spec));
  return tree;
}
