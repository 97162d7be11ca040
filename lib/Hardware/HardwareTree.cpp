//===- HardwareTree.cpp - The tree of hardware ----------------------------===//

#include "kin/Hardware/HardwareTree.h"

#include "Support/Spelling.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir::kin;
using llvm::StringRef;

static uint32_t getBit(Capability capability) {
  return 1U << static_cast<unsigned>(capability);
}

StringRef mlir::kin::getCapabilityName(Capability capability) {
  switch (capability) {
  case Capability::F16:
    return "f16";
  case Capability::F64:
    return "f64";
  case Capability::Atomics64:
    return "64-bit atomics";
  case Capability::FusedMultiplyAdd:
    return "fused multiply-add";
  case Capability::OwnMemory:
    return "memory of its own";
  case Capability::OrderedAtomics:
    return "ordered atomics";
  }
  llvm_unreachable("unknown capability");
}

bool HardwareNode::has(Capability capability) const {
  return (capabilities & getBit(capability)) != 0;
}

bool HardwareNode::isWithin(const HardwareNode &ancestor) const {
  const HardwareNode *node = this;
  while (node->depth > ancestor.depth)
    node = node->parent;
  return node == &ancestor;
}

HardwareTree HardwareTree::extend(const HardwareTree &base) {
  HardwareTree tree;
  tree.base = &base;
  return tree;
}

HardwareTree HardwareTree::copy(const HardwareTree &other) {
  HardwareTree tree;
  for (const HardwareNode *node : other.getNodes()) {
    HardwareNode &own =
        *tree.nodes.emplace_back(std::make_unique<HardwareNode>(*node));
    own.parent = node->parent ? tree.lookup(node->parent->name) : nullptr;
    tree.nodesByName[own.name] = &own;
  }
  tree.nodesByName[kNativeHardware] =
      tree.lookup(other.lookup(kNativeHardware)->name);
  return tree;
}

void HardwareTree::applyFacts(const HardwareNode &node,
                              const DeviceFacts &facts) {
  assert(!base && "other trees share the nodes of the base");
  std::string inherited = node.chip;
  for (const std::unique_ptr<HardwareNode> &each : nodes) {
    if (!each->isWithin(node) || each->backend != node.backend ||
        each->driver != node.driver)
      continue;
    if (!facts.chip.empty() && each->chip == inherited)
      each->chip = facts.chip;
    for (Capability capability : facts.lacks)
      each->capabilities &= ~getBit(capability);
    each->driverVersion = facts.driverVersion;
  }
}

/// Names must read back as MLIR's bare identifiers.
static bool isValidName(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

llvm::Expected<const HardwareNode *>
HardwareTree::add(const HardwareSpec &spec) {
  if (!isValidName(spec.name))
    return llvm::createStringError(
        "hardware name '" + spec.name +
        "' must be letters, digits and '_', and not start with a digit");
  if (lookup(spec.name))
    return llvm::createStringError("hardware '" + StringRef(spec.name).lower() +
                                   "' already exists");
  const HardwareNode *parent = lookup(spec.parent);
  if (!parent)
    return llvm::createStringError(describeUnknown(spec.parent));
  if (unsigned bits = spec.vectorBits.value_or(128);
      !llvm::isPowerOf2_32(bits) || bits < 128 || bits > 2048)
    return llvm::createStringError(
        "vector width must be a power of two from 128 to 2048 bits, not " +
        llvm::Twine(bits));
  if (spec.driver.value_or(parent->driver).empty())
    return insert(spec, parent);
  if (spec.backend.value_or(parent->backend) == kHostBackend)
    return llvm::createStringError(
        "hardware with a driver has memory of its own, so it cannot have the "
        "host's back end; let it extend gpu");
  HardwareSpec device = spec;
  device.capabilities.emplace_back(Capability::OwnMemory, true);
  return insert(device, parent);
}

const HardwareNode *HardwareTree::insert(const HardwareSpec &spec,
                                         const HardwareNode *parent) {
  auto node = parent ? std::make_unique<HardwareNode>(*parent)
                     : std::make_unique<HardwareNode>();
  node->name = StringRef(spec.name).lower();
  node->parent = parent;
  node->depth = parent ? parent->depth + 1 : 0;
  node->backend = spec.backend.value_or(node->backend);
  node->driver = spec.driver.value_or(node->driver);
  node->triple = spec.triple.value_or(node->triple);
  node->chip = spec.chip.value_or(node->chip);
  node->vectorBits = spec.vectorBits.value_or(node->vectorBits);
  node->vectorRegisters = spec.vectorRegisters.value_or(node->vectorRegisters);
  node->cacheBytes = spec.cacheBytes.value_or(node->cacheBytes);
  for (auto [capability, present] : spec.capabilities) {
    node->capabilities &= ~getBit(capability);
    if (present)
      node->capabilities |= getBit(capability);
  }
  nodesByName[node->name] = node.get();
  return nodes.emplace_back(std::move(node)).get();
}

const HardwareNode *HardwareTree::lookup(StringRef name) const {
  std::string key = name.lower();
  for (const HardwareTree *tree = this; tree; tree = tree->base)
    if (const HardwareNode *node = tree->nodesByName.lookup(key))
      return node;
  return nullptr;
}

std::string HardwareTree::describeUnknown(StringRef name) const {
  SpellingSuggestion suggestion(name);
  suggestion.consider(kNativeHardware);
  for (const HardwareNode *node : getNodes())
    suggestion.consider(node->getName());
  return "unknown hardware '" + name.lower() + "'" + suggestion.format();
}

std::vector<const HardwareNode *> HardwareTree::getNodes() const {
  std::vector<const HardwareNode *> all;
  if (base)
    all = base->getNodes();
  for (const std::unique_ptr<HardwareNode> &node : nodes)
    all.push_back(node.get());
  return all;
}

void HardwareTree::print(llvm::raw_ostream &os) const {
  llvm::DenseMap<const HardwareNode *, llvm::SmallVector<const HardwareNode *>>
      children;
  for (const HardwareNode *node : getNodes())
    children[node->parent].push_back(node);

  // For each level down to the current node, whether a sibling follows.
  llvm::SmallVector<bool> continues;
  llvm::SmallVector<const HardwareNode *> pending = children[nullptr];
  while (!pending.empty()) {
    const HardwareNode *node = pending.pop_back_val();
    if (node->parent) {
      continues.resize(node->depth - 1);
      for (bool open : continues)
        os << (open ? "│  " : "   ");
      continues.push_back(children[node->parent].back() != node);
      os << (continues.back() ? "├─ " : "└─ ");
    }
    os << node->name;
    if (node->parent && node->backend != node->parent->backend)
      os << "  (back end: " << node->backend << ")";
    if (node->parent && node->driver != node->parent->driver)
      os << "  (driver: " << node->driver << ")";
    os << "\n";
    llvm::append_range(pending, llvm::reverse(children[node]));
  }
}
