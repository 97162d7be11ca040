//===- Polynomial.cpp - A whole device library ----------------------------===//
//
// A descriptor holds the coefficients of a polynomial, lowest first, and
// @polynomial.evaluate is straight-line code for it. Only public headers are in
// reach here, as they are for a library outside Kin.
//
//===----------------------------------------------------------------------===//

#include "Polynomial.h"

#include "kin/Dialect/Library.h"
#include "kin/Dispatch/Provider.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::kin;

static ArrayRef<double> getCoefficients(DictionaryAttr fields) {
  return fields.getAs<DenseF64ArrayAttr>("coefficients");
}

namespace {
class PolynomialLibrary : public Library {
public:
  PolynomialLibrary()
      : Library("polynomial", {"coefficients"}, {"degree", "batch"}) {}

  llvm::Expected<DictionaryAttr>
  normalize(DictionaryAttr fields) const override {
    if (!fields.getAs<DenseF64ArrayAttr>("coefficients"))
      return llvm::createStringError("'coefficients' must be array<f64: ...>");
    ArrayRef<double> coefficients = getCoefficients(fields);
    while (!coefficients.empty() && coefficients.back() == 0)
      coefficients = coefficients.drop_back();
    Builder b(fields.getContext());
    return b.getDictionaryAttr(
        b.getNamedAttr("coefficients", b.getDenseF64ArrayAttr(coefficients)));
  }

  /// The batch is how many points are best evaluated together.
  Attribute query(DictionaryAttr fields, StringRef key,
                  const HardwareNode *hardware) const override {
    Builder b(fields.getContext());
    if (key == "degree")
      return b.getI64IntegerAttr(std::ssize(getCoefficients(fields)) - 1);
    bool isCPU = hardware && hardware->getVectorBits() != 0;
    return b.getI64IntegerAttr(isCPU ? hardware->getVectorBits() / 64 : 32);
  }
};

class HornerProvider : public Provider {
public:
  HornerProvider() : Provider("horner", "@polynomial.evaluate", "generic") {}

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect>();
  }

  Offer provide(const Call &call) const override {
    MLIRContext *context = call.type.getContext();
    ImplicitLocOpBuilder b(UnknownLoc::get(context), context);
    Type f64 = b.getF64Type();
    auto descriptor = call.type.getNumInputs() == 0
                          ? nullptr
                          : dyn_cast<DescriptorType>(call.type.getInput(0));
    if (!descriptor || descriptor.getLibrary() != "polynomial" ||
        call.type != b.getFunctionType({descriptor, f64}, f64))
      return Offer::decline("it takes a polynomial and an f64");

    OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
    b.setInsertionPointToEnd(module->getBody());
    FunctionOp::create(b, getCallee().drop_front(), nullptr);
    auto overload = IntrinsicOp::create(b, call.callee,
                                        HardwareAttr::get(context, "generic"),
                                        call.type, nullptr, nullptr);
    Value x = b.createBlock(&overload.getBody(), {}, call.type.getInputs(),
                            {b.getLoc(), b.getLoc()})
                  ->getArgument(1);
    auto constant = [&](double value) -> Value {
      return arith::ConstantOp::create(b, b.getF64FloatAttr(value));
    };
    Value sum = constant(0);
    for (double term : llvm::reverse(getCoefficients(descriptor.getFields()))) {
      sum = arith::MulFOp::create(b, sum, x);
      sum = arith::AddFOp::create(b, sum, constant(term));
    }
    ReturnOp::create(b, sum);
    return Offer::accept(std::move(module));
  }
};
} // namespace

void kin::registerPolynomialLibrary(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, KinDialect *) {
    (void)addLibrary(context, std::make_unique<PolynomialLibrary>());
    (void)addProvider(context, std::make_unique<HornerProvider>());
  });
}
