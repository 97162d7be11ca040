//===- OutlineKernel.cpp - A kernel and its launches ----------------------===//
//
// A kernel instance becomes one entry point that all its launches share. So its
// launches are studied first, and what they agree on becomes a constant:
//
//   kin.launch @k range(%n) args(%a)  ->  scf.if %n > 0 {
//                                           gpu.launch_func @kin_sm_90::@k
//                                               blocks(ceil(%n / 256))
//                                               threads(256) args(%a, %n)
//                                         }
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToGPU/OutlineKernel.h"

#include "Codegen/Kernel.h"
#include "Conversion/KinToGPU/Collectives.h"
#include "Conversion/KinToGPU/Grid.h"
#include "Conversion/KinToGPU/GroupMemory.h"
#include "Conversion/KinToGPU/Parts.h"
#include "Dispatch/Devices.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::kin;

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

DeviceAttr kin::getSiteDevice(Operation *site, const HardwareNode &node) {
  if (DeviceAttr device = findDevice(site->getOperandTypes()))
    return device;
  MLIRContext *context = site->getContext();
  return DeviceAttr::get(context, HardwareAttr::get(context, node.getName()),
                         0);
}

/// Emits an error at `loc` for an argument that no launch can pass.
static FailureOr<SmallVector<Type>> getParameters(TypeRange arguments,
                                                  Location loc) {
  SmallVector<Type> parameters;
  for (Type type : arguments) {
    auto array = dyn_cast<MemRefType>(type);
    if (array && array.isStrided() && !array.getMemorySpace())
      parameters.push_back(type);
    else if (auto parts = Parts::forParameters().getTypes(type); !parts.empty())
      parameters.append(parts);
    else
      return emitError(loc, "cannot pass ")
             << type
             << " to a device, which takes numbers, vectors, and ranked, "
                "strided arrays in its global memory";
  }
  return parameters;
}

static Values packArguments(Emitter &b, ValueRange arguments) {
  Values packed;
  for (Value argument : arguments) {
    Type type = argument.getType();
    if (getDevice(type))
      packed.push_back(
          memref::MemorySpaceCastOp::create(b, eraseDevice(type), argument));
    else if (isa<MemRefType>(type))
      packed.push_back(argument);
    else
      packed.append(Parts::forParameters().split(b, argument));
  }
  return packed;
}

static Values unpackArguments(Emitter &b, TypeRange types, ValueRange packed) {
  Values arguments;
  for (Type type : types)
    arguments.push_back(isa<MemRefType>(type)
                            ? std::exchange(packed, packed.drop_front()).front()
                            : Parts::forParameters().join(b, type, packed));
  return arguments;
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

/// Moves the ops of `body` into `kernel`, for the threads that are in range.
static void moveBody(func::FuncOp body, gpu::GPUFuncOp kernel, Grid &grid) {
  Emitter b(kernel.getLoc(), &kernel.front(), kernel.front().end());
  Values arguments = unpackArguments(b, body.getArgumentTypes().drop_front(),
                                     kernel.getArguments());
  for (auto [old, argument] :
       llvm::zip_equal(body.getArguments().drop_front(), arguments))
    old.replaceAllUsesWith(argument);

  auto guard = scf::IfOp::create(b, b.boolean(true), /*withElseRegion=*/false);
  gpu::ReturnOp::create(b);
  Block &from = body.front(), &to = *guard.thenBlock();
  to.getOperations().splice(to.begin(), from.getOperations(), from.begin(),
                            from.getTerminator()->getIterator());
  grid.lowerPositions(kernel);
  b.setInsertionPoint(guard);
  guard.getConditionMutable().assign(grid.emitIsInRange(b));
}

//===----------------------------------------------------------------------===//
// The launches
//===----------------------------------------------------------------------===//

/// Puts `launch` under a test that its range is not empty. Returns false if it
/// always is, and has been erased.
static bool skipIfEmpty(LaunchOp launch) {
  Emitter b(launch);
  Value hasItems = b.boolean(true);
  for (Value range : launch.getRange())
    hasItems = b.both(b.compare(Emitter::Predicate::sgt, range, 0), hasItems);
  if (matchPattern(hasItems, m_Zero())) {
    launch.erase();
    return false;
  }
  if (!matchPattern(hasItems, m_One()))
    launch->moveBefore(
        scf::IfOp::create(b, hasItems, /*withElseRegion=*/false).thenYield());
  return true;
}

/// The driver would report this, but device code may be compiled and never run
/// here. It is only a warning, since the program may never reach the launch.
static void warnOfLargeGroup(LaunchOp launch, const DeviceModule &device) {
  int64_t items = 1, most = device.getLimits().block[0];
  for (Value size : launch.getLocal())
    if (llvm::MulOverflow(items, getConstantIntValue(size).value_or(0), items))
      return;
  if (items > most)
    emitWarning(launch.getLoc(), "a group of ")
        << items << " work items is too large for "
        << device.getNode().getName() << ", which allows at most " << most
        << ", so this launch will fail; use a smaller local size";
}

static void replaceLaunch(LaunchOp launch, gpu::GPUFuncOp kernel,
                          const Grid &grid, Value dynamicBytes,
                          ArrayRef<Attribute> failures, DeviceAttr device) {
  Emitter b(launch);
  Values arguments = packArguments(b, launch.getArguments()), record;
  if (!failures.empty()) {
    Value words = FailureRecordOp::create(
        b, withDevice(getRecordType(b.getContext()), device),
        b.getArrayAttr(failures));
    record = packArguments(b, words);
  }
  grid.forEachGrid(
      b, launch,
      [&](gpu::KernelDim3 groups, gpu::KernelDim3 block, ValueRange shape) {
        Values operands = arguments;
        llvm::append_range(operands, shape);
        operands.append(record);
        auto start = gpu::LaunchFuncOp::create(b, kernel, groups, block,
                                               dynamicBytes, operands);
        if (Attribute name = launch->getAttr(KinDialect::kStepAttrName))
          start->setAttr(KinDialect::kStepAttrName, name);
        if (device.getOrdinal() != 0)
          start->setAttr(KinDialect::kDeviceAttrName, device);
      });
  launch.erase();
}

LogicalResult kin::outlineKernel(func::FuncOp instance, const KernelUses &uses,
                                 DeviceModule &device, Inliner &inliner) {
  OwningOpRef<func::FuncOp> body = flattenKernel(instance, inliner);
  if (!body)
    return failure();
  eraseHostMarks(*body);
  ArrayRef<Type> types = body->getArgumentTypes();
  FailureOr<SmallVector<Type>> parameters = getParameters(
      types.drop_front(), uses.launches.empty()
                              ? uses.specializations.front()->getLoc()
                              : uses.launches.front()->getLoc());
  if (failed(parameters))
    return failure();

  SmallVector<LaunchOp> launches;
  llvm::copy_if(uses.launches, std::back_inserter(launches), skipIfEmpty);
  for (LaunchOp launch : launches)
    warnOfLargeGroup(launch, device);
  Grid grid(device.getLimits(), cast<ItemType>(types.front()), launches,
            /*hasOtherLaunches=*/launches.empty() ||
                !uses.specializations.empty());
  expandCollectives(*body, device.getLimits());
  grid.foldRanges(*body);

  GroupMemoryPlan memory(*body);
  Values dynamicBytes = llvm::map_to_vector(launches, [&](LaunchOp launch) {
    Emitter b(launch);
    return memory.emitDynamicBytes(b, launch);
  });
  gpu::GPUFuncOp kernel = device.addKernel(instance, *parameters);
  memory.replaceOps(kernel);
  moveBody(*body, kernel, grid);

  if (failed(device.legalize(kernel)))
    return failure();
  FailureOr<SmallVector<Attribute>> failures = device.getFailures().lowerKernel(
      kernel, [&](Emitter &b) { return grid.emitLinearId(b); });
  if (failed(failures))
    return failure();
  grid.eraseUnusedParameters(kernel);

  for (auto [launch, bytes] : llvm::zip_equal(launches, dynamicBytes))
    replaceLaunch(launch, kernel, grid, bytes, *failures,
                  getSiteDevice(launch, device.getNode()));
  for (SpecializeOp specialization : uses.specializations)
    specialization.erase();
  return success();
}
