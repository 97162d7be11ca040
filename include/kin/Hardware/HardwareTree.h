//===- HardwareTree.h - The tree of hardware --------------------*- C++ -*-===//

#ifndef KIN_HARDWARE_HARDWARETREE_H
#define KIN_HARDWARE_HARDWARETREE_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mlir::kin {

/// The architecture's baseline, and the default hardware ahead of time.
inline constexpr llvm::StringLiteral kBaselineHardware = "cpu";
/// Stands for the deepest built-in `cpu` node that this machine runs.
inline constexpr llvm::StringLiteral kNativeHardware = "native";
/// The back end whose code is generated into the host's module.
inline constexpr llvm::StringLiteral kHostBackend = "host";

/// What a pass may ask of hardware, instead of asking its name.
enum class Capability : uint8_t {
  F16,
  F64,
  Atomics64,
  FusedMultiplyAdd,
  /// It cannot address the host's memory.
  OwnMemory,
  /// Atomics that are not relaxed, and fences that reach beyond a group.
  OrderedAtomics,
};

/// What a driver says of the device that will run a node's code.
struct DeviceFacts {
  /// Empty leaves the node's own.
  llvm::StringRef chip;
  llvm::SmallVector<Capability> lacks;
  unsigned driverVersion = 0;
};

/// A node to add. Whatever is left unset is inherited from the parent.
struct HardwareSpec {
  HardwareSpec(llvm::StringRef name, llvm::StringRef parent)
      : name(name), parent(parent) {}

  std::string name;
  std::string parent;
  std::optional<std::string> backend;
  /// The path of a shared library that defines the table of kin-c/Driver.h.
  std::optional<std::string> driver;
  std::optional<std::string> triple;
  std::optional<std::string> chip;
  std::optional<unsigned> vectorBits;
  std::optional<unsigned> vectorRegisters;
  std::optional<unsigned> cacheBytes;
  llvm::SmallVector<std::pair<Capability, bool>> capabilities;
};

/// A place in the tree. It lives as long as the tree that made it.
class HardwareNode {
public:
  /// In lower case.
  llvm::StringRef getName() const { return name; }
  /// Null for `generic`.
  const HardwareNode *getParent() const { return parent; }
  /// The number of ancestors.
  unsigned getDepth() const { return depth; }
  /// Empty if code cannot be lowered for this node.
  llvm::StringRef getBackend() const { return backend; }
  /// The driver that it names itself, in place of its back end's; or empty.
  llvm::StringRef getDriver() const { return driver; }

  /// The LLVM triple of a CPU; empty for other hardware.
  llvm::StringRef getTriple() const { return triple; }
  /// LLVM's name for the processor; empty if the node does not fix one.
  llvm::StringRef getChip() const { return chip; }
  /// As `kin_device_info` has it; 0 unless the code is about to be run.
  unsigned getDriverVersion() const { return driverVersion; }
  /// The width of a CPU's vector registers; zero for other hardware.
  unsigned getVectorBits() const { return vectorBits; }
  /// How many of those a CPU has.
  unsigned getVectorRegisters() const { return vectorRegisters; }
  /// The largest cache that a CPU's core has to itself. It only tunes code.
  unsigned getCacheBytes() const { return cacheBytes; }

  bool has(Capability capability) const;
  /// Whether this node is `ancestor` or lies beneath it.
  bool isWithin(const HardwareNode &ancestor) const;

private:
  friend class HardwareTree;

  std::string name;
  const HardwareNode *parent = nullptr;
  unsigned depth = 0;
  std::string backend;
  std::string driver;
  std::string triple;
  std::string chip;
  unsigned driverVersion = 0;
  unsigned vectorBits = 0;
  unsigned vectorRegisters = 16;
  unsigned cacheBytes = 256 << 10;
  uint32_t capabilities = 0;
};

/// A set of nodes under `generic`. Names ignore letter case.
class HardwareTree {
public:
  /// The nodes that Kin knows without any registration.
  static HardwareTree createBuiltin();
  /// A tree that adds to `base`, which must outlive it, without changing it.
  static HardwareTree extend(const HardwareTree &base);

  /// A tree with the nodes of `other`, but none in common with it.
  static HardwareTree copy(const HardwareTree &other);

  /// Gives `facts` to `node`, and to the nodes that inherit from it. The tree
  /// must own them.
  void applyFacts(const HardwareNode &node, const DeviceFacts &facts);

  /// Fails if the name is taken or malformed, or the parent is unknown.
  llvm::Expected<const HardwareNode *> add(const HardwareSpec &spec);

  /// Returns null if there is no such node. Understands `native`.
  const HardwareNode *lookup(llvm::StringRef name) const;
  /// Says that `name` is unknown, and suggests the nearest known name.
  std::string describeUnknown(llvm::StringRef name) const;

  /// Every node, each after its parent.
  std::vector<const HardwareNode *> getNodes() const;
  /// Draws the tree, one node to a line.
  void print(llvm::raw_ostream &os) const;

private:
  HardwareTree() = default;
  const HardwareNode *insert(const HardwareSpec &spec,
                             const HardwareNode *parent);

  const HardwareTree *base = nullptr;
  std::vector<std::unique_ptr<HardwareNode>> nodes;
  llvm::StringMap<const HardwareNode *> nodesByName;
};

/// As messages call it.
llvm::StringRef getCapabilityName(Capability capability);

/// Whether this machine has the instructions of the CPU `node`.
bool runsOnThisMachine(const HardwareNode &node);

} // namespace mlir::kin

#endif // KIN_HARDWARE_HARDWARETREE_H
