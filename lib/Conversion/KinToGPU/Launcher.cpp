//===- Launcher.cpp - Other work for a device, as launches ----------------===//

#include "Conversion/KinToGPU/Launcher.h"

#include "Analysis/MayFail.h"
#include "Codegen/Callee.h"
#include "Codegen/Captures.h"
#include "Codegen/Checks.h"
#include "Codegen/HostCode.h"
#include "Codegen/Pointers.h"
#include "Conversion/KinToGPU/Grid.h"
#include "Conversion/KinToGPU/OutlineKernel.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

static bool plainOpMayFail(DispatchSite site) {
  Block block;
  for (Type type : site.getCalleeType().getInputs())
    block.addArgument(type, site.getLoc());
  Emitter b(site.getLoc(), site.getContext());
  b.setInsertionPointToEnd(&block);
  buildCheckedCallee(b, site, block.getArguments());
  return mayFail(block);
}

Launcher::Launcher(Operation *site, const HardwareNode &node,
                   SymbolTable &symbols, GeneratedKernels &generated)
    : site(site), node(node), symbols(symbols), generated(generated),
      limits(lookupGPUBackend(site->getContext(), node)->getLimits(node)) {
  auto dispatch = dyn_cast<DispatchSite>(site);
  callee = dispatch ? dispatch.getCalleeAttr()
                    : cast<func::CallOp>(site).getCalleeAttr();
  if (isa<OpNameAttr>(callee)) {
    calleeAttrs = dispatch.getCalleeAttrsAttr();
    calleeMayFail = plainOpMayFail(dispatch);
    return;
  }
  auto reach = [&](FlatSymbolRefAttr symbol) {
    if (auto function = symbols.lookup<func::FuncOp>(symbol.getAttr()))
      callees.insert(function);
  };
  auto name = cast<FlatSymbolRefAttr>(callee);
  reach(name);
  MayFailAnalysis analysis;
  for (size_t next = 0; next < callees.size();) {
    func::FuncOp function = callees[next++];
    analysis.addFunction(function);
    function.walk([&](func::CallOp call) { reach(call.getCalleeAttr()); });
  }
  calleeMayFail = analysis.mayFail(name.getAttr());
}

int64_t Launcher::getGroupItems() const {
  return std::min(kGroupItems, limits.block[0]);
}

bool kin::isPlainCombiner(Block &combiner) {
  Operation &first = combiner.front();
  return llvm::hasNItems(combiner, 2) &&
         first.hasTrait<OpTrait::IsCommutative>() &&
         first.getNumResults() == 1 && isPure(&first) &&
         first.getResult(0) == combiner.getTerminator()->getOperand(0) &&
         std::ranges::is_permutation(Values(first.getOperands()),
                                     Values(combiner.getArguments())) &&
         !isa<arith::CmpIOp, arith::CmpFOp>(first);
}

/// Such as "map_arith_addf".
static std::string nameKernel(Operation *site, Attribute callee) {
  auto op = dyn_cast<OpNameAttr>(callee);
  std::string name =
      (site->getName().stripDialect() + "_" +
       (op ? op.getName() : cast<FlatSymbolRefAttr>(callee).getValue()))
          .str();
  llvm::replace(name, '.', '_');
  return name;
}

void Launcher::launch(Emitter &b, Value groups, int64_t items,
                      ValueRange arguments, Body body) {
  Value local = b.index(items);
  launch(b, b.mul(groups, local), local, arguments, body);
}

void Launcher::launch(Emitter &b, ValueRange range, ValueRange arguments,
                      Body body) {
  launch(b, range, {}, arguments, body);
}

Value Launcher::reduce(Emitter &b, Value array, Value init, Block &combiner) {
  Operation &first = combiner.front();
  Attribute name =
      OpNameAttr::get(b.getContext(), first.getName().getStringRef());
  if (!isPlainCombiner(combiner)) {
    auto function = func::FuncOp::create(
        b.getLoc(), nameKernel(site, callee) + "_combine",
        b.getFunctionType(combiner.getArgumentTypes(), init.getType()));
    function.setPrivate();
    markLowered(function, node);
    name = FlatSymbolRefAttr::get(symbols.insert(function));
    Block *entry = function.addEntryBlock();
    Emitter inner(b.getLoc(), entry, entry->end());
    IRMapping mapping;
    for (Value constant : getCapturedValues(*combiner.getParent()))
      inner.clone(*constant.getDefiningOp(), mapping);
    func::ReturnOp::create(
        inner, inner.cloneBlock(combiner, entry->getArguments(), mapping));
  }
  auto op = ReduceOp::create(b, init.getType(), name, array, init,
                             HardwareAttr::get(b.getContext(), node.getName()),
                             nullptr);
  // It stands for the result, which the launches replace.
  auto result =
      UnrealizedConversionCastOp::create(b, op.getType(), op.getResult());
  Launcher own(op, node, symbols, generated);
  launchReduce(op, own);
  Value total = result.getOperand(0);
  result.erase();
  return total;
}

void Launcher::launch(Emitter &b, ValueRange range, ValueRange local,
                      ValueRange arguments, Body body) {
  MLIRContext *context = b.getContext();
  SmallVector<Type> types = {
      ItemType::get(context, range.size(), /*grouped=*/!local.empty())};
  llvm::append_range(types, llvm::map_range(arguments.getTypes(), eraseDevice));
  FunctionType type = b.getFunctionType(types, {});
  auto hardware = HardwareAttr::get(context, node.getName());

  SmallVector<Attribute> key = {site->getName().getIdentifier(), callee,
                                hardware, TypeAttr::get(type)};
  if (calleeAttrs)
    key.push_back(calleeAttrs);
  // A plain op's checks report the site's location, so sites cannot share them.
  if (calleeMayFail && isa<OpNameAttr>(callee))
    key.push_back(LocationAttr(site->getLoc()));
  func::FuncOp &kernel = generated[b.getArrayAttr(key)];
  if (!kernel) {
    kernel = func::FuncOp::create(b.getLoc(), nameKernel(site, callee), type);
    kernel.setPrivate();
    markLowered(kernel, node);
    symbols.insert(kernel);
    Block *entry = kernel.addEntryBlock();
    Emitter inner(b.getLoc(), entry, entry->end());
    body(inner, entry->getArgument(0), entry->getArguments().drop_front());
    func::ReturnOp::create(inner);
  }
  LaunchOp::create(b, FlatSymbolRefAttr::get(kernel), range, local, arguments,
                   hardware);
}

Value Launcher::allocate(Emitter &b, ArrayRef<int64_t> shape, Type element,
                         ValueRange dynamicSizes) const {
  auto type = MemRefType::get(shape, element, MemRefLayoutAttrInterface(),
                              getSiteDevice(site, node));
  checkAllocation(b, type, dynamicSizes);
  return gpu::AllocOp::create(b, type, /*asyncToken=*/Type(),
                              /*asyncDependencies=*/ValueRange(), dynamicSizes,
                              /*symbolOperands=*/ValueRange())
      .getMemref();
}

void kin::deallocate(Emitter &b, Value array) {
  gpu::DeallocOp::create(b, /*asyncToken=*/Type(),
                         /*asyncDependencies=*/ValueRange(), array);
}

void kin::copyArray(Emitter &b, Value from, Value to) {
  gpu::MemcpyOp::create(b, /*asyncToken=*/Type(),
                        /*asyncDependencies=*/ValueRange(), to, from);
}

Value Launcher::fetch(Emitter &b, Value cell) const {
  OpBuilder top = OpBuilder::atBlockBegin(&getFrameEntry(site->getBlock()));
  Value copy = memref::AllocaOp::create(
      top, b.getLoc(), MemRefType::get({}, getElementTypeOrSelf(cell)));
  copyArray(b, cell, copy);
  return memref::LoadOp::create(b, copy);
}
