//===- LowerDeviceCalls.cpp - The pass kin-lower-device-calls -------------===//

#include "kin/Conversion/Passes.h"

#include "Codegen/ABI/DeviceMetadata.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "Conversion/KinToLLVM/DeviceSymbols.h"
#include "Dispatch/Devices.h"
#include "Runtime/Devices/Device.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::kin {
#define GEN_PASS_DEF_LOWERDEVICECALLSPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

namespace {
/// Each method replaces one op with a call of Runtime/Devices/Device.h.
class DeviceCallLowering {
public:
  DeviceCallLowering(ModuleOp module, const ModuleHardware &hardware,
                     bool profile)
      : runtime(module), symbols(runtime, hardware), profile(profile) {}

  LogicalResult lower(Operation *op);

private:
  LogicalResult lower(Emitter &b, gpu::AllocOp op);
  LogicalResult lower(Emitter &b, gpu::DeallocOp op);
  LogicalResult lower(Emitter &b, gpu::MemcpyOp op);
  LogicalResult lower(Emitter &b, gpu::LaunchFuncOp op);
  LogicalResult lower(Emitter &b, FailureRecordOp op);
  LogicalResult lower(Emitter &b, UploadOnceOp op);
  LogicalResult lower(Emitter &b, func::CallOp op);
  void emitStep(Emitter &b, DeviceAttr device, const Twine &name,
                function_ref<void()> build);
  LogicalResult verifyResidency(gpu::LaunchFuncOp op, HardwareAttr code,
                                DeviceAttr device) const;
  Value getView(Emitter &b, Value array);

  RuntimeSymbols runtime;
  DeviceSymbols symbols;
  bool profile;
  /// Where each constant that is uploaded once is kept.
  DenseMap<std::pair<Attribute, Attribute>, LLVM::GlobalOp> slots;
};
} // namespace

/// The address of a copy of `fields`, which are eight bytes each, on the stack.
static Value storeOnStack(Emitter &b, ValueRange fields) {
  auto count = static_cast<int64_t>(fields.size());
  Value array = allocateOnStack(b, b.getI64Type(), std::max<int64_t>(count, 1));
  for (int64_t position : llvm::seq(count)) {
    Value field = fields[position];
    storeField(b, array, field.getType().isIndex() ? b.toI64(field) : field,
               position);
  }
  return array;
}

static Value getElementSize(Emitter &b, Value array) {
  return b.integer(b.getI64Type(),
                   getElementBytes(getElementTypeOrSelf(array)).value_or(0));
}

LogicalResult DeviceCallLowering::lower(Emitter &b, gpu::AllocOp op) {
  MemRefType type = op.getType();
  Values sizes = getValueOrCreateConstantIndexOp(
      b, b.getLoc(), getMixedValues(type.getShape(), op.getDynamicSizes(), b));
  Value bytes =
      b.mul(b.toI64(b.product(sizes)), getElementSize(b, op.getMemref()));
  Value address = runtime.call(b, "kin_device_alloc", getPointerType(b),
                               {symbols.getDevice(b, getDevice(type)), bytes,
                                runtime.getLocation(b)})[0];
  op.getMemref().replaceAllUsesWith(viewAsMemRef(b, address, type, sizes));
  return success();
}

LogicalResult DeviceCallLowering::lower(Emitter &b, gpu::DeallocOp op) {
  Value array = op.getMemref();
  runtime.call(b, "kin_device_free", {},
               {symbols.getDevice(b, getDevice(array.getType())),
                getDescriptor(b, array).allocatedPtr(b, b.getLoc()),
                runtime.getLocation(b)});
  return success();
}

/// Work on a device is only queued, so a profile must wait for it.
void DeviceCallLowering::emitStep(Emitter &b, DeviceAttr device,
                                  const Twine &name,
                                  function_ref<void()> build) {
  if (!profile)
    return build();
  runtime.time(b, (name + device.getHardware().getName()).str(), [&] {
    build();
    runtime.call(b, "kin_device_wait", {},
                 {symbols.getDevice(b, device), runtime.getLocation(b)});
  });
}

LogicalResult DeviceCallLowering::lower(Emitter &b, UploadOnceOp op) {
  MemRefType type = op.getType();
  DeviceAttr device = getDevice(type);
  LLVM::GlobalOp &global = slots[{op.getKeyAttr(), device}];
  if (!global)
    global = runtime.getTable().lookup<LLVM::GlobalOp>(
        runtime.addSlot(b).getDefiningOp<LLVM::AddressOfOp>().getGlobalName());
  Values sizes = b.sizes(op.getSource());
  Value address = runtime.call(
      b, "kin_device_constant", getPointerType(b),
      {runtime.getModuleMemory(b), LLVM::AddressOfOp::create(b, global),
       symbols.getDevice(b, device), getFirstElementAddress(b, op.getSource()),
       b.mul(b.toI64(b.product(sizes)), getElementSize(b, op.getSource())),
       runtime.getLocation(b)})[0];
  op.replaceAllUsesWith(viewAsMemRef(b, address, type, sizes));
  return success();
}

/// A call of a device's library becomes a plain one.
LogicalResult DeviceCallLowering::lower(Emitter &b, func::CallOp op) {
  auto device = DeviceAttr::get(
      b.getContext(),
      op->getAttrOfType<HardwareAttr>(KinDialect::kHardwareAttrName), 0);
  for (Value operand : op.getOperands())
    if (DeviceAttr own = getOperandDevice(operand))
      device = own;
  emitStep(b, device, "call of @" + op.getCallee() + " on ", [&] {
    runtime.call(b, "kin_device_begin_call", {},
                 {symbols.getDevice(b, device), runtime.getLocation(b)});
    op.replaceAllUsesWith(func::CallOp::create(
        b, op.getCalleeAttr(), op.getResultTypes(), op.getOperands()));
  });
  return success();
}

/// A `kin_device_view`.
Value DeviceCallLowering::getView(Emitter &b, Value array) {
  return storeOnStack(b, {symbols.getDevice(b, getDevice(array.getType())),
                          getFirstElementAddress(b, array),
                          storeOnStack(b, b.strides(array))});
}

LogicalResult DeviceCallLowering::lower(Emitter &b, gpu::MemcpyOp op) {
  Values sizes = b.sizes(op.getDst());
  DeviceAttr to = getDevice(op.getDst().getType());
  emitStep(b, to ? to : getDevice(op.getSrc().getType()),
           to ? "copy to " : "copy from ", [&] {
             runtime.call(b, "kin_device_copy", {},
                          {getView(b, op.getDst()), getView(b, op.getSrc()),
                           b.integer(b.getI64Type(), std::ssize(sizes)),
                           storeOnStack(b, sizes),
                           getElementSize(b, op.getDst()),
                           runtime.getLocation(b)});
           });
  return success();
}

/// Appends the `slots` and `sizes` with which `kin_device_launch` takes
/// `argument`.
static LogicalResult addArgument(Emitter &b, Value argument, Values &slots,
                                 SmallVectorImpl<uint8_t> &sizes) {
  Type type = argument.getType();
  if (auto array = dyn_cast<MemRefType>(type); array && array.isStrided()) {
    Values fields;
    MemRefDescriptor::unpack(b, b.getLoc(), getDescriptor(b, argument), array,
                             fields);
    for (Value field : fields) {
      slots.push_back(field);
      sizes.push_back(field.getType().isInteger()
                          ? sizeof(int64_t)
                          : size_t{KIN_PARAMETER_ADDRESS});
    }
    return success();
  }
  if (!type.isSignlessIntOrIndexOrFloat() || *getElementBytes(type) > 8)
    return emitError(b.getLoc(), "cannot pass ") << type << " to a kernel";
  // A device may rely on the padding of an odd width, such as `i1`, being 0.
  Value bits = b.toBits(argument);
  slots.push_back(getBitWidth(type) == 64
                      ? bits
                      : arith::ExtUIOp::create(b, b.getI64Type(), bits));
  sizes.push_back(getElementBytes(type).value_or(0));
  return success();
}

/// Whether `array` keeps within `kNarrowArrayBytes`.
static Value isNarrow(Emitter &b, Value array) {
  auto layout = memref::ExtractStridedMetadataOp::create(b, array);
  Value most = b.index(kNarrowArrayBytes);
  // No sum can then overflow, and a negative number counts as a large one.
  auto clamp = [&](Value x) { return b.createOrFold<arith::MinUIOp>(x, most); };
  Value last = clamp(layout.getOffset());
  for (auto [size, stride] : llvm::zip_equal(b.sizes(array), b.strides(array)))
    last = clamp(
        b.add(last, b.mul(clamp(b.max(b.sub(size, b.index(1)), b.index(0))),
                          clamp(stride))));
  Value bytes = b.castInteger(getElementSize(b, array), b.getIndexType());
  return b.less(b.mul(b.add(last, b.index(1)), bytes), most);
}

/// Whether `op` may take the narrow copy of its kernel, which has `bounds` for
/// `slots`.
static Value isNarrow(Emitter &b, gpu::LaunchFuncOp op, ValueRange slots,
                      ArrayRef<int64_t> bounds) {
  Value holds = b.boolean(true);
  auto require = [&](Value value, int64_t bound) {
    holds = b.both(b.compare(Emitter::Predicate::ult, value, bound), holds);
  };
  for (auto [slot, bound] : llvm::zip(slots, bounds))
    if (bound != 0 && slot.getType().isInteger(64))
      require(slot, bound);
  for (Value groups : {op.getGridSizeX(), op.getGridSizeY(), op.getGridSizeZ()})
    require(groups, kNarrowGroups);
  for (Value argument : op.getKernelOperands())
    if (isa<MemRefType>(argument.getType()))
      holds = b.both(isNarrow(b, argument), holds);
  return holds;
}

/// Checks that `device` can run the `code` of `op`, and holds its arrays.
LogicalResult DeviceCallLowering::verifyResidency(gpu::LaunchFuncOp op,
                                                  HardwareAttr code,
                                                  DeviceAttr device) const {
  StringRef driver = symbols.getDriver(device.getHardware());
  if (symbols.getDriver(code) != driver)
    return emitError(op.getLoc(), "a kernel for ")
           << code.getName() << " cannot run on " << device;
  for (auto [number, argument] : llvm::enumerate(op.getKernelOperands())) {
    if (!isa<BaseMemRefType>(argument.getType()))
      continue;
    DeviceAttr resident = getOperandDevice(argument);
    if (resident && symbols.getDriver(resident.getHardware()) == driver &&
        resident.getOrdinal() == device.getOrdinal())
      continue;
    InFlightDiagnostic error = emitError(op.getLoc(), "this launch runs on ")
                               << device << ", but argument " << number + 1;
    return resident ? error << " is on " << resident
                    : error << " is on the host";
  }
  return success();
}

LogicalResult DeviceCallLowering::lower(Emitter &b, gpu::LaunchFuncOp op) {
  auto binary =
      runtime.getTable().lookup<gpu::BinaryOp>(op.getKernelModuleName());
  auto hardware =
      binary
          ? binary->getAttrOfType<HardwareAttr>(KinDialect::kHardwareAttrName)
          : nullptr;
  if (!hardware || op.hasClusterSize())
    return emitError(op.getLoc(),
                     "can only launch a kernel of a gpu.binary "
                     "that has 'kin.hardware', and with no clusters");
  auto device = op->getAttrOfType<DeviceAttr>(KinDialect::kDeviceAttrName);
  if (!device)
    device = DeviceAttr::get(b.getContext(), hardware, 0);
  if (failed(verifyResidency(op, hardware, device)))
    return failure();
  Values slots;
  SmallVector<uint8_t> sizes;
  for (Value argument : op.getKernelOperands())
    if (failed(addArgument(b, argument, slots, sizes)))
      return failure();

  Value bytes = op.getDynamicSharedMemorySize();
  bytes = bytes ? arith::ExtUIOp::create(b, b.getI64Type(), bytes) : b.index(0);
  Values grid = {op.getGridSizeX(),
                 op.getGridSizeY(),
                 op.getGridSizeZ(),
                 op.getBlockSizeX(),
                 op.getBlockSizeY(),
                 op.getBlockSizeZ(),
                 bytes};
  static_assert(sizeof(kin_grid) == 7 * sizeof(int64_t), "the fields above");
  for (Value &field : grid)
    field = b.toI64(field);

  StringAttr name = op.getKernelName();
  Value kernel = symbols.getKernel(b, binary, name, sizes);
  if (auto bounds = dyn_cast_if_present<DenseI64ArrayAttr>(
          getKernelMetadata(binary, name, kNarrowBoundsName)))
    kernel = b.select(
        isNarrow(b, op, slots, bounds),
        symbols.getKernel(
            b, binary, b.getStringAttr(name.getValue() + kNarrowSuffix), sizes),
        kernel);

  auto step = op->getAttrOfType<StringAttr>(KinDialect::kStepAttrName);
  emitStep(
      b, device,
      (step ? step.getValue() : "launch of @" + op.getKernelName().getValue()) +
          " on ",
      [&] {
        runtime.call(b, "kin_device_launch", {},
                     {symbols.getDevice(b, device), kernel,
                      storeOnStack(b, grid), storeOnStack(b, slots),
                      runtime.getLocation(b)});
      });
  return success();
}

LogicalResult DeviceCallLowering::lower(Emitter &b, FailureRecordOp op) {
  Value address =
      runtime.call(b, "kin_device_record", getPointerType(b),
                   {symbols.getDevice(b, getDevice(op.getType())),
                    symbols.getChecks(b, op.getFailures()),
                    b.integer(b.getI64Type(), std::ssize(op.getFailures())),
                    runtime.getLocation(b)})[0];
  op.replaceAllUsesWith(
      viewAsMemRef(b, address, op.getType(),
                   ValueRange(b.index(op.getType().getDimSize(0)))));
  return success();
}

static bool isDeviceCall(Operation *op) {
  return isa<gpu::AllocOp, gpu::DeallocOp, gpu::MemcpyOp, gpu::LaunchOp,
             gpu::LaunchFuncOp, FailureRecordOp, UploadOnceOp>(op) ||
         isLibraryCall(op);
}

/// Why this device call has no lowering, or empty if it has one.
static StringRef explainObstacle(Operation *op) {
  if (isa<gpu::LaunchOp>(op))
    return "outline it with --gpu-kernel-outlining, and give its gpu.module a "
           "'kin.hardware'";
  auto async = dyn_cast<gpu::AsyncOpInterface>(op);
  auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
  if ((launch && launch.getAsyncObject()) ||
      (async &&
       (async.getAsyncToken() || !async.getAsyncDependencies().empty())))
    return "work on a device runs in order, and takes no token or stream";
  if (!launch && !isLibraryCall(op) &&
      llvm::none_of(op->getOperandTypes(), getDevice) &&
      llvm::none_of(op->getResultTypes(), getDevice))
    return "an array on a device needs a memory space that names it, such as "
           "#kin.device<spirv>";
  return {};
}

LogicalResult DeviceCallLowering::lower(Operation *op) {
  if (StringRef reason = explainObstacle(op); !reason.empty())
    return emitCannotLower(op) << ": " << reason;
  if (failed(symbols.verifyDrivers(op)))
    return failure();
  Emitter b(op);
  LogicalResult result =
      llvm::TypeSwitch<Operation *, LogicalResult>(op)
          .Case<gpu::AllocOp, gpu::DeallocOp, gpu::MemcpyOp, gpu::LaunchFuncOp,
                FailureRecordOp, UploadOnceOp, func::CallOp>(
              [&](auto call) { return this->lower(b, call); })
          .DefaultUnreachable("not a device call");
  if (succeeded(result))
    op->erase();
  return result;
}

namespace {
struct LowerDeviceCallsPass
    : kin::impl::LowerDeviceCallsPassBase<LowerDeviceCallsPass> {
  using Base::Base;

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    SmallVector<Operation *> calls;
    for (FunctionOpInterface function : getHostFunctions(module, hardware))
      function->walk([&](Operation *op) {
        if (isDeviceCall(op))
          calls.push_back(op);
      });
    if (!calls.empty()) {
      DeviceCallLowering lowering(module, hardware, profile);
      for (Operation *op : calls)
        if (failed(lowering.lower(op)))
          return failure();
    }
    for (auto binary :
         llvm::make_early_inc_range(module.getOps<gpu::BinaryOp>()))
      if (binary->hasAttr(KinDialect::kHardwareAttrName))
        binary.erase();
    module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
    eraseDevices(module, [](DeviceAttr) { return true; });
    return success();
  }
};
} // namespace
