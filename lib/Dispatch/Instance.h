//===- Instance.h - The nodes and edges of the graph ------------*- C++ -*-===//

#ifndef KIN_DISPATCH_INSTANCE_H
#define KIN_DISPATCH_INSTANCE_H

#include "Dispatch/Selector.h"
#include "Dispatch/Sites.h"

namespace mlir::kin {
struct Instance;

/// An edge of the graph: what one site of an instance resolves to.
struct Edge {
  /// Null in a thunk.
  const Site *site = nullptr;
  /// Its callee is null if `needsNoSearch`.
  Call call;
  Choice choice;
  /// The hardware of the code around it.
  const HardwareNode *caller = nullptr;
  /// If it chose among the candidates below an overload, that overload.
  const Candidate *after = nullptr;
  /// What a `kin.attribute` becomes.
  ArrayAttr constants;
  /// What it calls or refers to; null if it is the op itself.
  Instance *target = nullptr;
  /// It is a `next`, or a plain op that means one.
  bool isNext = false;
  /// It means the op, or the function's own body, whatever the overloads.
  bool isLiteral = false;
  /// An earlier run has resolved it, or it names no function.
  bool needsNoSearch = false;
  /// Its hardware was named, by `on` or by offload.
  bool isPlaced = false;
  /// It is placed only as long as it gets an overload that its caller cannot
  /// see.
  bool isPlacedWhileGuarded = false;
  std::unique_ptr<Report> error;
};

/// A node of the graph: one body, for one hardware and one signature.
struct Instance {
  enum class Kind : uint8_t {
    /// The own body of a `func.func`.
    Function,
    Overload,
    /// A function around one op, so that it can run on other hardware.
    PlainOp,
    /// A function that only calls its target, where that has the wrong name,
    /// type or hardware: for an export, a function's address, a map's callee.
    Thunk,
    /// The test of a guard, with an edge for each of `GuardedEdge`. It is
    /// written where it is called, and never becomes a function.
    Guarded,
    /// A top-level op that is never copied, such as a global or a declaration.
    Fixed,
  };

  enum GuardedEdge : uint8_t { Guard, Winner, Otherwise };

  /// Where its errors point, if no op of its own is to blame.
  Location getLoc() const { return source ? source->getLoc() : Location(call); }
  /// Whether an earlier run made it.
  bool isResolved() const { return source && isMarkedResolved(source); }
  /// Why only the host runs it, or null.
  StringAttr getReasonForHost() const {
    return source
               ? source->getAttrOfType<StringAttr>(KinDialect::kOnHostAttrName)
               : nullptr;
  }

  Kind kind = Kind::Fixed;
  /// The top-level op that it is made from. A thunk has one only if it is
  /// an export, and a plain op never.
  Operation *source = nullptr;
  /// Null for a declaration, which any hardware may call.
  const HardwareNode *hardware = nullptr;
  /// The name that it was called by.
  Attribute callee{};
  FunctionType type{};
  /// For a plain op, a guard, and an overload that reads them.
  DictionaryAttr attributes{};
  /// For a guard and what it calls, whose ops are literal: what it guards.
  Attribute guarded{};
  /// Only for an overload.
  const Match *match = nullptr;

  /// The op that holds its sites: `source`, or a copy with its types put in.
  Operation *body = nullptr;
  const BodySummary *summary = nullptr;
  /// One for each site, once it is explored.
  SmallVector<Edge, 0> edges{};
  /// A failure that is not one site's.
  std::unique_ptr<Report> error{};

  /// The first chain of calls that reached it.
  Instance *caller = nullptr;
  LocationAttr call{};
  const Instance *outermostCallee = nullptr;
  unsigned depth = 0;

  /// Its place in the order of exploration, from 1.
  unsigned number = 0;
  /// Its strongly connected component; 0 while that is not known.
  unsigned component = 0;
};

/// Such as "@f on dpu".
std::string formatInstance(const Instance &instance);

/// Adds a note for each call that led to `instance`.
void addCallChain(Report &report, const Instance &instance,
                  bool showTypes = true);

/// Gives an error to one plain op that closes a cycle in `component`, if any.
void checkCycles(ArrayRef<Instance *> component);

} // namespace mlir::kin

#endif // KIN_DISPATCH_INSTANCE_H
