//===- Resolver.h - Asks what a call would choose ---------------*- C++ -*-===//

#ifndef KIN_DISPATCH_RESOLVER_H
#define KIN_DISPATCH_RESOLVER_H

#include "kin/Dialect/ModuleHardware.h"
#include "kin/Dispatch/Provider.h"

namespace mlir::kin {

/// How a search ended.
enum class Outcome : uint8_t {
  /// An overload won.
  Overloaded,
  /// None accepts the call, so it gets the function's own body or the op.
  Default,
  NoMatch,
  Ambiguous,
  /// A provider failed, or the types break a `func.func`'s signature.
  Invalid,
};

/// What became of one candidate.
struct Verdict {
  enum class Kind : uint8_t {
    Chosen,
    /// It is on neither the call's hardware nor an ancestor.
    OutOfSight,
    /// The search ended before its level.
    Farther,
    /// It does not accept the types or the attributes.
    Rejected,
    /// Another at its level is more specific, or has a higher priority.
    Outranked,
    Tied,
    /// It does not rank below the overload that says `next`.
    Passed,
    /// It would win, but the call's types make its guard false.
    GuardedOut,
  };

  Kind kind;
  /// Unknown for a provider that made no overload.
  Location location;
  /// Null for a function's own body.
  const HardwareNode *level;
  /// Such as "candidate on gpu takes f32 as argument 1, not i64".
  std::string message;
};

/// The answer to a call, with the account that errors and `explain` give.
struct Resolution {
  bool succeeded() const {
    return outcome == Outcome::Overloaded || outcome == Outcome::Default;
  }

  Outcome outcome = Outcome::NoMatch;
  /// The winner, if an overload won. It lives as long as the resolver.
  Overload overload;
  /// The winner's signature, with its type variables substituted.
  FunctionType type;
  /// Whether the winner's guard is left to the run. If it is false there, the
  /// call gets what a lookup after the winner gives.
  bool isGuarded = false;
  /// One line: the callee, the types, the outcome and the hardware searched.
  std::string message;
  SmallVector<Verdict> verdicts;
};

/// Ops that spell the body of a pattern.
struct Spelling {
  /// The call that they would become.
  Call call;
  SmallVector<Value> arguments;
  /// What stands for each of the pattern's results.
  SmallVector<Value> results;
  /// The ops that the call replaces, in order.
  SmallVector<Operation *> ops;
};

/// The rules of dispatch, over one module's candidates and its context's. It
/// changes no IR, and is valid until the module's top-level ops change.
class Resolver {
public:
  /// `libraries` are files whose overloads are added. Emits an error and
  /// returns null if one of them, or the module's hardware, is wrong.
  static std::unique_ptr<Resolver> create(ModuleOp module,
                                          ArrayRef<std::string> libraries = {});
  virtual ~Resolver();

  /// The tree that a call's hardware must come from.
  virtual const HardwareTree &getHardwareTree() const = 0;

  /// With `after`, answers a `next` in that overload. It does not look into the
  /// winner's body, which may yet fail.
  virtual Resolution lookup(const Call &call, Overload after = {}) = 0;

  /// The best pattern that ends at `op` and has an overload on `hardware`.
  virtual std::optional<Spelling> findPattern(Operation *op,
                                              const HardwareNode &hardware) = 0;
};

} // namespace mlir::kin

#endif // KIN_DISPATCH_RESOLVER_H
