//===- HostBackend.cpp - The back end for CPUs ----------------------------===//

#include "kin/Backend/Host.h"

#include "kin/Backend/Backend.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"

using namespace mlir;
using namespace mlir::kin;

/// The dialects that the pipeline lowers with passes, not through an interface.
static constexpr StringLiteral kLoweredByPasses[] = {"affine", "kin", "linalg",
                                                     "llvm", "scf"};

namespace {
class HostBackend : public Backend {
public:
  StringRef getName() const override { return kHostBackend; }

  /// Tensors are accepted, since bufferization may still come before lowering.
  bool canLower(Operation *op) const override {
    Dialect *dialect = op->getDialect();
    return dialect &&
           (llvm::is_contained(kLoweredByPasses, dialect->getNamespace()) ||
            llvm::is_contained({"bufferization", "tensor"},
                               dialect->getNamespace()) ||
            isa<ConvertToLLVMPatternInterface>(dialect));
  }
};
} // namespace

void kin::registerHostBackend(DialectRegistry &registry) {
  arith::registerConvertArithToLLVMInterface(registry);
  cf::registerConvertControlFlowToLLVMInterface(registry);
  index::registerConvertIndexToLLVMInterface(registry);
  ub::registerConvertUBToLLVMInterface(registry);
  vector::registerConvertVectorToLLVMInterface(registry);
  registerConvertComplexToLLVMInterface(registry);
  registerConvertFuncToLLVMInterface(registry);
  registerConvertMathToLLVMInterface(registry);
  registerConvertMemRefToLLVMInterface(registry);

  registry.addExtension(+[](MLIRContext *context, KinDialect *) {
    // A failure has been reported, and an extension cannot return one.
    (void)addBackend(context, std::make_unique<HostBackend>());
  });
}
