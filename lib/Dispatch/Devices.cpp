//===- Devices.cpp - Where arrays live, and who may touch them ------------===//

#include "Dispatch/Devices.h"

#include "Dispatch/Sites.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;
using namespace mlir::kin;

DeviceAttr kin::findDevice(TypeRange types) {
  for (Type type : types)
    if (DeviceAttr device = getDevice(type))
      return device;
  return nullptr;
}

DeviceAttr kin::getOperandDevice(Value array) {
  auto boundary = array.getDefiningOp<memref::MemorySpaceCastOp>();
  return getDevice((boundary ? boundary.getSource() : array).getType());
}

bool kin::runsOnDevice(const HardwareNode &node, DeviceAttr device,
                       const ModuleHardware &hardware) {
  const HardwareNode &owner = hardware.lookup(device.getHardware());
  return node.isWithin(owner) ||
         (owner.isWithin(node) && node.has(Capability::OwnMemory) &&
          node.getBackend() == owner.getBackend() &&
          node.getDriver() == owner.getDriver());
}

FunctionType kin::eraseOwnDevice(FunctionType type, const HardwareNode &node,
                                 const ModuleHardware &hardware) {
  if (!findDevice(type.getInputs()) && !findDevice(type.getResults()))
    return type;
  auto erase = [&](Type part) {
    DeviceAttr device = getDevice(part);
    return device && runsOnDevice(node, device, hardware) ? eraseDevice(part)
                                                          : part;
  };
  return FunctionType::get(type.getContext(),
                           llvm::map_to_vector(type.getInputs(), erase),
                           llvm::map_to_vector(type.getResults(), erase));
}

void kin::eraseDevices(ModuleOp module,
                       function_ref<bool(DeviceAttr)> shouldErase) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](BaseMemRefType type) -> Type {
    DeviceAttr device = getDevice(type);
    return device && shouldErase(device) ? eraseDevice(type) : type;
  });
  module.walk([&](Operation *op) {
    // Making every op's attributes into a dictionary would be slow.
    replacer.replaceElementsIn(
        op, /*replaceAttrs=*/isa<SymbolOpInterface, SpecializeOp>(op),
        /*replaceLocs=*/false, /*replaceTypes=*/true);
  });
  module.walk([](memref::MemorySpaceCastOp cast) {
    if (cast.getType() == cast.getSource().getType())
      IRRewriter(cast).replaceOp(cast, cast.getSource());
  });
}

std::string kin::getWhyNotTransferable(TypeRange types,
                                       const HardwareNode &node) {
  for (Type input : types) {
    if (!isa<BaseMemRefType, TensorType>(input))
      continue;
    auto array = dyn_cast<MemRefType>(input);
    if (!array || !array.isStrided() ||
        !isa<IntegerType, IndexType, FloatType, ComplexType, VectorType>(
            array.getElementType()))
      return concat(input, " cannot be copied to ", node.getName(),
                    ", which takes ranked, strided arrays of numbers");
    if (array.getMemorySpace() && !getDevice(array))
      return concat(input, " cannot be copied to ", node.getName(),
                    ", since it has a memory space");
  }
  return {};
}

/// Whether `op` itself reads or writes the array `operand`.
static bool accessesElements(Operation *op, Value operand) {
  if (isa<memref::CopyOp, gpu::MemcpyOp, DispatchSite, CallOpInterface>(op))
    return false;
  if (isa<Atomic, memref::GenericAtomicRMWOp, memref::ReallocOp>(op))
    return true;
  return hasEffect<MemoryEffects::Read>(op, operand) ||
         hasEffect<MemoryEffects::Write>(op, operand);
}

/// Whether `op` only hands an array to its device's code, or takes one from it.
static bool isCallBoundaryCast(memref::MemorySpaceCastOp op, DeviceAttr device,
                               const ModuleHardware &hardware,
                               SymbolTableCollection &symbols) {
  auto isCallOnDevice = [&](Operation *other) {
    if (isa_and_present<gpu::LaunchFuncOp>(other))
      return true;
    auto call = dyn_cast_if_present<CallOpInterface>(other);
    Operation *callee = call ? call.resolveCallableInTable(&symbols) : nullptr;
    // A guard reads no elements.
    return callee &&
           (callee->hasAttr(KinDialect::kGuardAttrName) ||
            runsOnDevice(hardware.getHardware(callee), device, hardware));
  };
  if (getDevice(op.getType()))
    return !getDevice(op.getSource().getType()) &&
           isCallOnDevice(op.getSource().getDefiningOp());
  return llvm::all_of(op->getUsers(), isCallOnDevice);
}

static LogicalResult verifyAccess(Operation *op, const HardwareNode &node,
                                  const ModuleHardware &hardware,
                                  SymbolTableCollection &symbols) {
  auto isRemote = [&](Type type) {
    DeviceAttr device = getDevice(type);
    return device && !runsOnDevice(node, device, hardware);
  };
  auto reject = [&](StringRef what, Type type) {
    InFlightDiagnostic error = emitError(op->getLoc(), "'")
                               << op->getName() << "' on " << node.getName()
                               << " cannot " << what << " device memory, "
                               << getDevice(type);
    error.attachNote() << "use memref.copy to move data between the host and a "
                          "device, or kin.launch or kin.map to compute there";
    return error;
  };
  if (auto cast = dyn_cast<memref::MemorySpaceCastOp>(op))
    for (Type type : {Type(cast.getSource().getType()), Type(cast.getType())})
      if (isRemote(type) &&
          !isCallBoundaryCast(cast, getDevice(type), hardware, symbols))
        return reject("change the space of", type);
  if (isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
      op->getNumResults() == 1) {
    Type from = op->getOperand(0).getType(), to = op->getResult(0).getType();
    if (isa<BaseMemRefType>(from) && isa<BaseMemRefType>(to) &&
        getDevice(from) != getDevice(to) && (isRemote(from) || isRemote(to)))
      return reject("change the space of", isRemote(from) ? from : to);
  }
  if (isa<memref::AllocaOp, memref::GetGlobalOp>(op) &&
      isRemote(op->getResult(0).getType()))
    return reject("give", op->getResult(0).getType());
  for (Value operand : op->getOperands())
    if (isRemote(operand.getType()) && accessesElements(op, operand))
      return reject("access", operand.getType());
  return success();
}

LogicalResult kin::verifyDeviceAccesses(ModuleOp module,
                                        const ModuleHardware &hardware) {
  SymbolTableCollection symbols;
  bool hasFailed = false;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (!function->hasAttr(KinDialect::kResolvedAttrName))
      continue;
    function->walk<WalkOrder::PreOrder>([&](Operation *op) {
      Operation *owner = op;
      while (owner != function && !isPlaced(owner))
        owner = owner->getParentOp();
      hasFailed |= failed(
          verifyAccess(op, hardware.getHardware(owner), hardware, symbols));
    });
  }
  return failure(hasFailed);
}
