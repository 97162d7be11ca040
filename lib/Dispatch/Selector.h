//===- Selector.h - Ranks the candidates for a call -------------*- C++ -*-===//

#ifndef KIN_DISPATCH_SELECTOR_H
#define KIN_DISPATCH_SELECTOR_H

#include "Dispatch/Match.h"
#include "Dispatch/Program.h"
#include "Dispatch/Sizes.h"
#include "kin/Dispatch/Resolver.h"

#include <deque>

namespace mlir::kin {

/// An overload, written or provided.
struct Candidate {
  Overload overload;
  const HardwareNode *level;
  SignaturePattern signature;
  int64_t priority;
  /// Null if it was written.
  const Provider *provider;
};

/// A candidate that accepts a call.
struct Match {
  /// What its guard is called with and returns.
  FunctionType getGuardType() const;

  const Candidate *candidate;
  Bindings bindings;
  /// The signature, with the bindings substituted.
  FunctionType type;
  /// The call's types, as the candidate is offered them.
  FunctionType offered;
  /// It takes the buffers of a call on tensors, those of the results last.
  bool isOnBuffers = false;
  /// What a linalg op or a pattern implies about shapes; else null.
  const SizeRelations *sizes = nullptr;
  /// Its place within its level: 0 wins, and equal ranks tie.
  unsigned rank = 0;
};

struct Choice {
  Outcome outcome = Outcome::NoMatch;
  /// The winner, or one of those that tie.
  const Match *match = nullptr;
  /// Where the search ended; null if it went past `generic`.
  const HardwareNode *level = nullptr;
  /// Whether the winner's guard is left to the run.
  bool isGuarded = false;
};

/// Overload resolution for one call at a time. It never looks into a body.
class Selector {
public:
  explicit Selector(Program &program);

  bool hasCandidates(Attribute callee) const { return levels.contains(callee); }
  /// The ops that have candidates.
  const DenseSet<OperationName> &getOverloadedOps() const { return ops; }
  /// Like `HardwareNode::isWithin`, in constant time.
  bool isWithin(const HardwareNode &node, const HardwareNode &ancestor) const;

  /// `call` with only the attributes that count.
  Call normalize(const Call &call);

  /// With `after`, chooses among the candidates that rank below it.
  Choice choose(const Call &call, const Candidate *after = nullptr);
  /// What a call gets from no overload: the op, the function's body or nothing.
  Choice chooseDefault(const Call &call) const;
  /// The same as `choose`, with a verdict on every candidate. In Explain.cpp.
  Resolution explain(const Call &call, const Candidate *after = nullptr);

  /// What a guard, or a call in one, gets: a function's own body, or else an
  /// overload on `generic`. In Guards.cpp.
  Choice chooseForGuard(FlatSymbolRefAttr callee, FunctionType type);
  /// The op that holds the code of that choice, or null.
  Operation *findGuardBody(FlatSymbolRefAttr callee, FunctionType type);

  /// Keeps overloads on memrefs from serving ops on tensors. Call it first.
  void leaveTensorsForLater() { servesTensors = false; }

  const Candidate *getCandidate(Overload overload) const {
    return candidatesByOp.lookup(overload);
  }

private:
  /// One callee's candidates on one node.
  struct CandidateLevel {
    const HardwareNode *node;
    SmallVector<const Candidate *, 1> written;
    SmallVector<const Provider *, 0> providers;
  };
  /// What a provider said: a candidate, or else why not.
  struct Answer {
    const Candidate *candidate = nullptr;
    std::string reason{};
    bool isError = false;
  };
  /// The candidates of a level that accept a call, best first.
  struct Ranking {
    std::vector<Match> matches;
    bool hasFailedProvider = false;
  };
  using CallKey =
      std::tuple<const void *, const HardwareNode *, Type, Attribute>;

  void numberHardware();
  const Candidate *addCandidate(Overload overload, const Provider *provider);
  const SizeRelations *getSizes(const Call &call);
  /// The type of a linalg op or a pattern on buffers; null for any other call.
  FunctionType getTypeOnBuffers(const Call &call);
  /// Whether the guard of `match` holds, if the call's types decide that. In
  /// Guards.cpp.
  std::optional<bool> decideGuard(const Match &match, const Call &call);
  std::optional<Match> match(const Candidate &candidate, const Call &call,
                             std::string *why = nullptr);
  const Answer &askProvider(const Provider &provider, const HardwareNode &level,
                            const Call &call);
  /// One that declines a linalg op on tensors is asked again, with buffers.
  const Answer &getAnswer(const Provider &provider, const HardwareNode &level,
                          const Call &call);
  Answer importOffer(Offer offer, const Provider &provider,
                     const HardwareNode &level, const Call &call,
                     StringAttr key);
  const Ranking &getRanking(const CandidateLevel &level, const Call &call);
  ArrayRef<Match> getContenders(const CandidateLevel &level, const Call &call,
                                const Candidate *after);
  Verdict getVerdict(const Candidate &candidate, const Call &call,
                     const Choice &choice, ArrayRef<Match> contenders,
                     const Candidate *after);

  Program &program;
  AttributeFilter attributes;
  bool servesTensors = true;
  bool testsGuards = true;
  /// For each callee, deepest first.
  DenseMap<Attribute, std::vector<CandidateLevel>> levels;
  DenseSet<OperationName> ops;
  /// Each node's number in pre-order, and the first number after its subtree.
  DenseMap<const HardwareNode *, std::pair<unsigned, unsigned>> subtrees;

  std::deque<Candidate> candidates;
  DenseMap<Operation *, const Candidate *> candidatesByOp;
  /// The answers of providers that offload has left in the module.
  DenseMap<Attribute, Overload> recorded;
  DenseMap<CallKey, std::unique_ptr<Answer>> answers;
  DenseMap<CallKey, std::unique_ptr<Ranking>> rankings;
  DenseMap<std::pair<const Ranking *, const Candidate *>, std::vector<Match>>
      rankingsBelow;
  DenseMap<const Match *, std::optional<bool>> decidedGuards;
  DenseMap<CallKey, std::optional<std::unique_ptr<SizeRelations>>> sizes;
};

/// Such as `"arith.cmpf" (f32, f32) -> i1 {predicate = 2}`.
std::string formatCall(const Call &call);
/// The same without the attributes, which a site may hold in any number.
std::string formatCalleeAndTypes(const Call &call);

/// One line: the callee, the types, the outcome and the hardware searched.
std::string formatChoice(const Call &call, const Choice &choice, bool isNext);

/// A resolution as a diagnostic at `location`, with a note for each verdict.
Report toReport(const Resolution &resolution, Location location);

} // namespace mlir::kin

#endif // KIN_DISPATCH_SELECTOR_H
