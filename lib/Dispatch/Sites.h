//===- Sites.h - The ops in a body that resolve may change ------*- C++ -*-===//

#ifndef KIN_DISPATCH_SITES_H
#define KIN_DISPATCH_SITES_H

#include "kin/Dialect/Kin.h"

#include <deque>

namespace mlir::kin {

/// An op that resolve may have to change.
struct Site {
  enum class Kind : uint8_t {
    /// A `DispatchSite`: `kin.dispatch`, `kin.map` and the like.
    Dispatch,
    /// A `func.call`.
    Call,
    /// A use of an op that may be overloaded.
    PlainOp,
    /// Any other use of a symbol. It comes before the same op's other site.
    Reference,
    /// A `kin.constant`.
    Constant,
    /// A `kin.attribute`.
    Attribute,
    /// A loop or a linalg op that has, or may be given, hardware of its own. A
    /// linalg op that may be overloaded is a `PlainOp` instead.
    Region,
  };

  /// A map or the like: it calls its callee itself, so it stays once resolved.
  bool isArraySite() const {
    return kind == Kind::Dispatch && !isa<DispatchOp>(op);
  }

  /// A launch or a specialization, whose callee gets a work item.
  bool isKernelSite() const {
    return kind == Kind::Dispatch && isa<LaunchOp, SpecializeOp>(op);
  }

  Kind kind;
  Operation *op;
  /// Null for a constant, an attribute or a region.
  Attribute callee;
  /// The number of the nearest `Region` site around it.
  std::optional<unsigned> region{};
};

/// What the resolver needs to know of a top-level op. The sites do not depend
/// on types, so they are the same, in the same order, in every copy of the op.
struct BodySummary {
  SmallVector<Site, 0> sites;
  /// The first op that needs each capability, for those that some op needs.
  SmallVector<std::pair<Capability, Operation *>, 0> needs;
  /// The first op with a type variable.
  Operation *genericOp = nullptr;
  /// The first op with an array on a device.
  Operation *deviceOp = nullptr;
  Operation *indirectCall = nullptr;
  /// The first Kin op inside a symbol table that is not a module.
  Operation *opInSymbolTable = nullptr;
};

class BodyScanner {
public:
  /// Only uses of `ops` are sites. Unless it `findsAllRegions`, so are only the
  /// regions that name their hardware.
  explicit BodyScanner(DenseSet<OperationName> ops,
                       bool findsAllRegions = false)
      : ops(std::move(ops)), findsAllRegions(findsAllRegions) {}

  /// Drops what it has scanned, which may have changed.
  void clear() { scanned.clear(); }

  /// Covers `root` itself, and none of a module's body. Scans each op once.
  const BodySummary &scan(Operation *root);

  /// The capability that `type` needs and `hardware` lacks, if any.
  std::optional<Capability> findMissingCapability(Type type,
                                                  const HardwareNode &hardware);

private:
  struct TypeFacts {
    bool hasF16 = false, hasF64 = false, hasVariable = false, hasDevice = false;
  };
  TypeFacts getFacts(Type type);
  void scanTypes(Operation *op, BodySummary &summary);
  void scanReferences(Operation *op, BodySummary &summary);
  void scanOp(Operation *op, BodySummary &summary);

  DenseSet<OperationName> ops;
  bool findsAllRegions;
  DenseMap<Type, TypeFacts> typeFacts;
  DenseSet<Attribute> attrsWithoutSymbols;
  std::deque<BodySummary> storage;
  DenseMap<Operation *, const BodySummary *> scanned;
};

/// Whether the loop or the linalg op `op` names its hardware, for some users.
inline bool isPlaced(Operation *op) {
  DictionaryAttr marks = op->getRawDictionaryAttrs();
  return (marks.contains(KinDialect::kHardwareAttrName) ||
          marks.contains(KinDialect::kMovesAttrName)) &&
         isPlaceable(op);
}

/// Whether an earlier run has resolved the function `op`.
inline bool isMarkedResolved(Operation *op) {
  return op->getRawDictionaryAttrs().contains(KinDialect::kResolvedAttrName);
}

/// Visits the name of each symbol that `root`, or an op in it, refers to.
void forEachSymbolUse(Operation *root, function_ref<void(StringAttr)> visit);

} // namespace mlir::kin

#endif // KIN_DISPATCH_SITES_H
