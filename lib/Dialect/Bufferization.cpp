//===- Bufferization.cpp - Lets bufferization pass overloads by -----------===//
//
// Overloads that are kept for a later resolve may be on tensors. Their types
// say which calls they serve, so bufferization must leave those as they are,
// and must not fail on them either.
//
//===----------------------------------------------------------------------===//

#include "kin/Dialect/Kin.h"

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"

using namespace mlir;
using namespace mlir::bufferization;

namespace {
/// Assumes the worst of the op, as bufferization does of those it doesn't know.
template <typename OpT>
struct StaysOnTensors
    : BufferizableOpInterface::ExternalModel<StaysOnTensors<OpT>, OpT> {
  bool hasTensorSemantics(Operation *) const { return false; }
  static bool supportsUnstructuredControlFlow() { return true; }

  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return true;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return true;
  }
  bool isWritable(Operation *, Value, const AnalysisState &) const {
    return false;
  }
  AliasingValueList getAliasingValues(Operation *, OpOperand &operand,
                                      const AnalysisState &) const {
    return bufferization::detail::unknownGetAliasingValues(operand);
  }
  AliasingOpOperandList getAliasingOpOperands(Operation *, Value value,
                                              const AnalysisState &) const {
    return bufferization::detail::unknownGetAliasingOpOperands(value);
  }
  LogicalResult bufferize(Operation *, RewriterBase &,
                          const BufferizationOptions &,
                          BufferizationState &) const {
    return success();
  }
};
} // namespace

Type kin::getBufferType(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor || !BaseMemRefType::isValidElementType(tensor.getElementType()))
    return type;
  if (!tensor.hasRank())
    return UnrankedMemRefType::get(tensor.getElementType(), 0);
  if (cast<RankedTensorType>(type).getEncoding())
    return type;
  return MemRefType::get(tensor.getShape(), tensor.getElementType());
}

void kin::KinDialect::attachBufferizationModels() {
  DispatchOp::attachInterface<StaysOnTensors<DispatchOp>>(*getContext());
  IntrinsicOp::attachInterface<StaysOnTensors<IntrinsicOp>>(*getContext());
  OverloadOp::attachInterface<StaysOnTensors<OverloadOp>>(*getContext());
}
