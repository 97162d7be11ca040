//===- Kernels.cpp - Generates the kernels of linalg ops ------------------===//

#include "Transforms/Devices/Kernels.h"

#include "Analysis/ViewSources.h"
#include "Codegen/Captures.h"
#include "Transforms/Simplify/RangeFolds.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::kin;

Value kin::allocateInGroup(Emitter &b, Type element, ArrayRef<int64_t> shape) {
  auto space =
      gpu::AddressSpaceAttr::get(b.getContext(), gpu::AddressSpace::Workgroup);
  return GroupMemoryOp::create(
      b, MemRefType::get(shape, element, MemRefLayoutAttrInterface(), space),
      ValueRange());
}

/// Whether `step` stores into every element of `array`, if into any.
static bool writesWhole(Step step, Value array) {
  return llvm::any_of(step.getOps(), [&](linalg::LinalgOp op) {
    return llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &output) {
      return getWholeSource(output.get()) == getWholeSource(array) &&
             op.getMatchingIndexingMap(&output).isProjectedPermutation();
    });
  });
}

void KernelLauncher::launch(ValueRange range, ValueRange local,
                            function_ref<void(Value)> build) {
  auto scope = scf::ExecuteRegionOp::create(b, TypeRange());
  Block &body =
      addBlock(b, scope.getRegion(),
               ItemType::get(b.getContext(), range.size(), !local.empty()));
  b.setInsertionPoint(func::ReturnOp::create(b));
  build(body.getArgument(0));
  eraseDeadOps(scope);

  Values arguments;
  std::string name = step.describe();
  func::FuncOp kernel = functions.intern(scope.getRegion(),
                                         getFunctionName(scope) + "_" +
                                             StringRef(name).split(' ').first,
                                         node, arguments);
  b.setInsertionPointAfter(scope);
  scope.erase();
  auto launch = LaunchOp::create(
      b, FlatSymbolRefAttr::get(kernel), range, local, arguments,
      HardwareAttr::get(b.getContext(), node.getName()));
  launch->setAttr(KinDialect::kStepAttrName, b.getStringAttr(name));
  SmallVector<int64_t> whole;
  for (auto [number, argument] : llvm::enumerate(arguments))
    if (isa<MemRefType>(argument.getType()) && writesWhole(step, argument))
      whole.push_back(static_cast<int64_t>(number));
  launch->setAttr(KinDialect::kOverwrittenAttrName,
                  b.getDenseI64ArrayAttr(whole));
}

/// The two innermost loops are the grid's, so that they take no division.
void KernelLauncher::launchEach(const Nest &nest, ArrayRef<Nest::Loop> loops,
                                function_ref<void(const Point &)> build) {
  SmallVector<ArrayRef<Nest::Loop>, 3> axes;
  for (; loops.size() > 1 && axes.size() < 2; loops = loops.drop_back())
    axes.insert(axes.begin(), loops.take_back());
  axes.insert(axes.begin(), loops);
  Values range = llvm::map_to_vector(axes, [&](ArrayRef<Nest::Loop> axis) {
    return emitPolynomial(b, countTrips(axis));
  });
  launch(range, {}, [&](Value item) {
    Point point = nest.getOrigin(b);
    for (auto [dim, axis] : llvm::enumerate(axes))
      point = Nest::advance(b, std::move(point), axis,
                            IdOp::create(b, Level::Global, item, dim));
    build(point);
  });
}

void kin::launchStep(Emitter &b, Step step, const HardwareNode &node,
                     FunctionTable &functions) {
  Nest nest(b, step, /*isOnDevice=*/true);
  KernelLauncher launcher(b, step, node, functions);
  if (!launchContraction(launcher, nest))
    launchReduction(launcher, nest);
}
