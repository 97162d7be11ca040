//===- GraphMatch.h - Finds ops that compute what a model does --*- C++ -*-===//

#ifndef KIN_DISPATCH_GRAPHMATCH_H
#define KIN_DISPATCH_GRAPHMATCH_H

#include "Dispatch/Match.h"

namespace mlir::kin {

/// Where a graph of ops was found.
struct GraphMatch {
  /// What stands for each value of the model. An argument that is only an
  /// unread destination gets the op's own, whatever that holds.
  DenseMap<Value, Value> values;
  /// The ops that stand for the model's, not counting those in their regions.
  SetVector<Operation *> ops;
};

/// Matches `op`, and the ops that it is computed from, with `model` and those
/// before it. The arguments of the model's block stand for any values. It
/// ignores whether a linalg op is named or generic, the order of its loops and
/// inputs, the order of commutative operands, unread destinations, how a
/// constant is spelled, and sizes that the model leaves dynamic.
std::optional<GraphMatch> matchGraph(Operation *model, Operation *op,
                                     AttributeFilter &attributes);

/// Whether `op` may serve several matches, and other ops too: it makes a
/// constant, a `tensor.empty`, a fill of a constant or a size.
bool isShareable(Operation *op);

} // namespace mlir::kin

#endif // KIN_DISPATCH_GRAPHMATCH_H
