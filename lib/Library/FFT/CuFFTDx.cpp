//===- CuFFTDx.cpp - NVIDIA's transforms, on cuda -------------------------===//
//
// The queries have the same answers on all hardware. So cuFFTDx serves a call
// only if it reports that very layout, and fits the group memory.
//
//===----------------------------------------------------------------------===//

#include "Library/FFT/Request.h"

#include "Dispatch/Naming.h"
#include "Dispatch/Report.h"
#include "Library/FFT/MathDx.h"
#include "Toolkit/Toolkit.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <mutex>

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

/// What `cuda` with no chip is compiled for.
static constexpr int64_t kBaselineCapability = 75;
static constexpr unsigned kFirstDriver = 13000;

int64_t fft::getComputeCapability(const HardwareNode &hardware) {
  if (int64_t capability = cuda::parseComputeCapability(hardware.getChip()))
    return capability;
  for (const HardwareNode *node = &hardware; node; node = node->getParent())
    if (node->getName() == "cuda")
      return kBaselineCapability;
  return 0;
}

/// Why cuFFTDx cannot work on the caller's arrays; empty if it can.
static std::string findMismatch(const Request &request,
                                const VendorLayout &layout) {
  const Plan &plan = request.plan;
  if (layout.stride != plan.getStride())
    return concat("cuFFTDx would share this transform among ", layout.stride,
                  " threads, not ", plan.getStride());
  if (request.own && layout.storageSize > plan.getStorageSize())
    return concat("cuFFTDx needs a storage size of ", layout.storageSize,
                  ", not ", plan.getStorageSize());
  int64_t bytes =
      request.getScratchCapacity() * plan.fftsPerBlock * plan.getValueBytes();
  if (layout.sharedBytes > bytes)
    return concat("cuFFTDx needs ", layout.sharedBytes,
                  " bytes of group memory, not ", bytes);
  if (request.group && !request.group.getLayout().isIdentity())
    return concat("cuFFTDx needs aligned and contiguous group memory, which ",
                  request.group, " may not be");
  return "";
}

static void copyValues(Emitter &b, Value from, Value to, int64_t count) {
  for (int64_t slot : llvm::seq(count)) {
    Value index = b.index(slot);
    memref::StoreOp::create(b, memref::LoadOp::create(b, from, index), to,
                            index);
  }
}

static void emitCall(Emitter &b, ModuleOp module, StringRef symbol,
                     DenseElementsAttr code, ValueRange arrays) {
  Values arguments;
  for (Value array : arrays) {
    auto type = cast<MemRefType>(array.getType());
    arguments.push_back(b.createOrFold<memref::CastOp>(
        type.clone(ShapedType::kDynamic), array));
  }
  auto outer = OpBuilder::atBlockEnd(module.getBody());
  auto function = func::FuncOp::create(
      outer, b.getLoc(), symbol,
      b.getFunctionType(ValueRange(arguments).getTypes(), {}));
  function.setPrivate();
  function->setAttr(KinDialect::kLinkAttrName, b.getArrayAttr(code));
  func::CallOp::create(b, function, arguments);
}

static void emitBody(Emitter &b, const Request &request,
                     const Operands &operands, StringRef symbol,
                     DenseElementsAttr code) {
  const Plan &plan = request.plan;
  if (request.form == Form::Shared) {
    BarrierOp::create(b, operands.item);
    emitCall(b, operands.module, symbol, code, operands.group);
    BarrierOp::create(b, operands.item);
    return;
  }
  // The caller's array may be strided, and is aligned only for a part.
  int64_t count = plan.getStorageSize();
  Values arrays = {
      memref::AllocaOp::create(b, MemRefType::get(count, plan.getValueType()),
                               b.getI64IntegerAttr(plan.getValueBytes()))};
  if (operands.group)
    arrays.push_back(operands.group);
  copyValues(b, operands.own, arrays.front(), count);
  emitCall(b, operands.module, symbol, code, arrays);
  copyValues(b, arrays.front(), operands.own, count);
}

namespace {
/// The code that libmathdx has compiled for one context.
struct CodeCache {
  llvm::Expected<BodyEmitter> generate(const Request &request);

  std::mutex mutex;
  std::optional<MathDx> mathDx;
  /// By symbol, so that offload, resolve and every call share one compilation.
  llvm::StringMap<DenseElementsAttr> codes;
};
} // namespace

llvm::Expected<BodyEmitter> CodeCache::generate(const Request &request) {
  // Machine code runs on any driver of the toolkit's major version.
  if (unsigned driver = request.hardware->getDriverVersion();
      driver && driver < kFirstDriver)
    return makeError(
        "cuFFTDx needs a driver of CUDA {0}, and this one is of {1}",
        cuda::formatVersion(kFirstDriver), cuda::formatVersion(driver));
  if (getComputeCapability(*request.hardware) < kBaselineCapability)
    return makeError("cuFFTDx needs sm_{0} or later", kBaselineCapability);
  const Plan &plan = request.plan;
  VendorFunction function = {plan, request.form == Form::Shared,
                             getComputeCapability(*request.hardware)};
  std::string symbol =
      concat("cufftdx_", plan.size, "_sm", function.target, "_",
             hashToHex(concat(plan.write(), function.isShared)));
  std::scoped_lock lock(mutex);
  if (!mathDx)
    if (llvm::Error error = MathDx::load().moveInto(mathDx))
      return error;
  llvm::Expected<VendorLayout> layout = mathDx->getLayout(function);
  if (!layout)
    return layout.takeError();
  if (std::string why = findMismatch(request, *layout); !why.empty())
    return llvm::createStringError(why);

  DenseElementsAttr &code = codes[symbol];
  if (!code) {
    llvm::Expected<std::string> bytes = mathDx->compile(function, symbol);
    if (!bytes)
      return bytes.takeError();
    auto type = RankedTensorType::get(
        std::ssize(*bytes), IntegerType::get(request.type.getContext(), 8));
    code = DenseElementsAttr::getFromRawBuffer(
        type, ArrayRef(bytes->data(), bytes->size()));
  }
  return [&request, symbol, code](Emitter &b, const Operands &operands) {
    emitBody(b, request, operands, symbol, code);
  };
}

Generator fft::createCuFFTDxGenerator() {
  return std::bind_front(&CodeCache::generate, std::make_shared<CodeCache>());
}
