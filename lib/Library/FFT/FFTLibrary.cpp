//===- FFTLibrary.cpp - The library "fft" ---------------------------------===//

#include "kin/Dialect/Library.h"

#include "Library/FFT/Execute.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

namespace {
class FFTLibrary : public Library {
public:
  FFTLibrary()
      : Library(kLibraryName,
                {"size", "precision", "fft_type", "direction", "execution",
                 "sm", "ffts_per_block", "elements_per_thread",
                 "real_fft_options"},
                {"value_type", "input_type", "output_type", "storage_size",
                 "shared_memory_size", "stride", "block_dim",
                 "implicit_type_batching", "input_length", "output_length",
                 "input_ept", "output_ept"}) {}

  llvm::Expected<DictionaryAttr>
  normalize(DictionaryAttr fields) const override {
    llvm::Expected<Plan> plan = Plan::read(fields);
    if (!plan)
      return plan.takeError();
    return plan->write();
  }

  Attribute query(DictionaryAttr fields, StringRef key,
                  const HardwareNode *hardware) const override;
};

class ExecuteProvider : public Provider {
public:
  ExecuteProvider(StringRef name, StringRef hardware, Generator generate)
      : Provider(name, "@fft.execute", hardware),
        generate(std::move(generate)) {}

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, complex::ComplexDialect,
                    LLVM::LLVMDialect, math::MathDialect, memref::MemRefDialect,
                    scf::SCFDialect, vector::VectorDialect>();
  }

  Offer provide(const Call &call) const override {
    llvm::Expected<Request> request = Request::read(call);
    auto emitBody = request ? generate(*request) : request.takeError();
    return emitBody ? request->accept(getHardware(), *emitBody)
                    : Offer::decline(toString(emitBody.takeError()));
  }

private:
  Generator generate;
};
} // namespace

/// Kin's own code, for any hardware.
static BodyEmitter generateTeamCode(const Request &request) {
  return [&](Emitter &b, const Operands &operands) {
    emitExecute(b, request, operands, [&](Team &team, ArrayRef<Point> share) {
      return emitTeamTransform(team, share, request.plan.getCoreLength());
    });
  };
}

Attribute FFTLibrary::query(DictionaryAttr fields, StringRef key,
                            const HardwareNode *hardware) const {
  Plan plan = llvm::cantFail(Plan::read(fields));
  // Nothing that depends on a type variable is known.
  if (isGeneric(plan.precision))
    return {};
  Builder b(fields.getContext());
  auto integer = [&](int64_t value) { return b.getI64IntegerAttr(value); };
  auto typeOf = [&](Signal signal) {
    return TypeAttr::get(signal.isReal ? plan.precision : plan.getValueType());
  };
  int64_t sharedBytes =
      plan.isBlock()
          ? plan.getScratchSize() * plan.fftsPerBlock * plan.getValueBytes()
          : 0;
  return llvm::StringSwitch<Attribute>(key)
      .Case("sm", integer(hardware ? getComputeCapability(*hardware) : 0))
      .Case("ffts_per_block", integer(plan.fftsPerBlock))
      .Case("elements_per_thread", integer(plan.elementsPerThread))
      .Case("value_type", TypeAttr::get(plan.getValueType()))
      .Case("input_type", typeOf(plan.getInput()))
      .Case("output_type", typeOf(plan.getOutput()))
      .Case("storage_size", integer(plan.getStorageSize()))
      .Case("shared_memory_size", integer(sharedBytes))
      .Case("stride", integer(plan.getStride()))
      .Case("block_dim",
            b.getDenseI64ArrayAttr({plan.getStride(), plan.fftsPerBlock, 1}))
      .Case("implicit_type_batching", integer(1))
      .Case("input_length", integer(plan.getInput().length))
      .Case("output_length", integer(plan.getOutput().length))
      .Case("input_ept", integer(plan.getInput().perItem))
      .Case("output_ept", integer(plan.getOutput().perItem))
      .Default(nullptr);
}

namespace mlir::kin {
void registerFFTLibrary(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, KinDialect *) {
    // A failure has been reported, and an extension cannot return one.
    (void)addLibrary(context, std::make_unique<FFTLibrary>());
    auto add = [&](StringRef name, StringRef hardware, Generator generate) {
      (void)addProvider(context, std::make_unique<ExecuteProvider>(
                                     name, hardware, std::move(generate)));
    };
    add("fft", "generic", generateTeamCode);
    add("fft vectors", kBaselineHardware, generateVectorCode);
    add("cufftdx", "cuda", createCuFFTDxGenerator());
  });
}
} // namespace mlir::kin
