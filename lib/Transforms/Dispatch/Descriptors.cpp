//===- Descriptors.cpp - Answers queries, and erases descriptors ----------===//
//
// A descriptor is all in its type, so no value of one is needed at run time:
//
//   func @f(%d: !fft) {                     func @f() {
//     %n = kin.query %d["size"]       ==>     %n = arith.constant 64
//
//===----------------------------------------------------------------------===//

#include "Transforms/Dispatch/Descriptors.h"

#include "kin/Dialect/Library.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;
using namespace mlir::kin;

static bool isDescriptor(Type type) { return isa<DescriptorType>(type); }

/// The ops of `module` that have a type that is or holds a descriptor's, each
/// before those inside it.
static SmallVector<Operation *> findMentions(ModuleOp module) {
  // One walker remembers the types that it has seen.
  AttrTypeWalker walker;
  walker.addWalk([](DescriptorType) { return WalkResult::interrupt(); });
  auto holds = [&](Type type) {
    return !type.isIntOrIndexOrFloat() && walker.walk(type).wasInterrupted();
  };
  auto mentions = [&](Operation *op) {
    if (auto function = dyn_cast<FunctionOpInterface>(op);
        function && holds(function.getFunctionType()))
      return true;
    if (auto signature = dyn_cast<SpecializeOp>(op))
      return llvm::any_of(signature.getTypes().getAsValueRange<TypeAttr>(),
                          holds);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (llvm::any_of(block.getArgumentTypes(), holds))
          return true;
    return llvm::any_of(op->getOperandTypes(), holds) ||
           llvm::any_of(op->getResultTypes(), holds);
  };

  SmallVector<Operation *> found;
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<ModuleOp>(op))
      return WalkResult::skip();
    if (mentions(op))
      found.push_back(op);
    return WalkResult::advance();
  });
  return found;
}

bool kin::hasDescriptors(ModuleOp module) {
  return !findMentions(module).empty();
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

/// Null for host code, which may be sizing a launch on any hardware.
static const HardwareNode *getHardware(QueryOp op, Operation *function,
                                       const ModuleHardware &hardware) {
  if (HardwareAttr named = op.getHardwareAttr())
    return &hardware.lookup(named);
  const HardwareNode &around = hardware.getHardware(function);
  auto signature = dyn_cast<FunctionOpInterface>(function);
  bool isInKernel = signature && llvm::any_of(signature.getArgumentTypes(),
                                              llvm::IsaPred<ItemType>);
  bool isOnCPU = around.isWithin(*hardware.getTree().lookup(kBaselineHardware));
  return isOnCPU && !isInKernel ? nullptr : &around;
}

static LogicalResult answerQuery(QueryOp op, const HardwareNode *hardware) {
  llvm::Expected<Attribute> value = queryDescriptor(
      cast<DescriptorType>(op.getSource().getType()), op.getKey(), hardware);
  if (!value)
    return emitError(op.getLoc(), llvm::toString(value.takeError()));
  auto refuse = [&] {
    return emitError(op.getLoc(), "'") << op.getKey() << "' is ";
  };

  SmallVector<int64_t> numbers;
  if (auto flag = dyn_cast<BoolAttr>(*value))
    numbers = {flag.getValue()};
  else if (auto number = dyn_cast<IntegerAttr>(*value))
    numbers = {number.getValue().getSExtValue()};
  else if (auto list = dyn_cast<DenseI64ArrayAttr>(*value))
    numbers = llvm::to_vector(list.asArrayRef());
  else
    return refuse() << *value << ", but kin.query gives only integers; read "
                    << "it with queryDescriptor in C++";
  if (numbers.size() != op.getNumResults())
    return refuse() << numbers.size()
                    << (numbers.size() == 1 ? " integer" : " integers")
                    << ", but the query gives " << op.getNumResults();

  OpBuilder builder(op);
  for (auto [number, result] : llvm::zip_equal(numbers, op.getResults())) {
    Type type = result.getType();
    unsigned width = ConstantIntRanges::getStorageBitwidth(type);
    if (width == 1 ? !llvm::isUInt<1>(number) : !llvm::isIntN(width, number))
      return refuse() << number << ", which " << type << " cannot hold";
    APInt bits = APInt(64, number, /*isSigned=*/true).sextOrTrunc(width);
    result.replaceAllUsesWith(arith::ConstantOp::create(
        builder, op.getLoc(), IntegerAttr::get(type, bits)));
  }
  op.erase();
  return success();
}

static LogicalResult answerQueries(ModuleOp module,
                                   const ModuleHardware &hardware,
                                   bool resolvedOnly) {
  // The instances of one body would repeat its errors.
  DenseSet<Location> faults;
  for (Operation *op : findMentions(module)) {
    auto query = dyn_cast<QueryOp>(op);
    if (!query || faults.contains(op->getLoc()))
      continue;
    Operation *function = module.getBody()->findAncestorOpInBlock(*op);
    if (resolvedOnly && !function->hasAttr(KinDialect::kResolvedAttrName))
      continue;
    if (failed(answerQuery(query, getHardware(query, function, hardware))))
      faults.insert(op->getLoc());
  }
  return success(faults.empty());
}

//===----------------------------------------------------------------------===//
// Erasure
//===----------------------------------------------------------------------===//

static BitVector findDescriptors(TypeRange types) {
  BitVector found(types.size());
  for (auto [position, type] : llvm::enumerate(types))
    found[position] = isDescriptor(type);
  return found;
}

/// Whether `op` only makes a descriptor, and so is erased whole.
static bool isProducer(Operation *op) {
  return isa<DescriptorOp, arith::SelectOp, ub::PoisonOp>(op) &&
         isDescriptor(op->getResult(0).getType());
}

/// Whether `op` only hands descriptors on, and is still valid without them.
static bool isForwarding(Operation *op) {
  return isa<func::FuncDialect, scf::SCFDialect>(op->getDialect()) ||
         isa<BranchOpInterface, LaunchOp, MapOp, SpecializeOp>(op);
}

/// Drops the entries of a call's `arg_attrs` or `res_attrs`.
static ArrayAttr dropEntries(ArrayAttr entries, TypeRange types) {
  SmallVector<Attribute> kept;
  for (auto [entry, type] : llvm::zip(entries, types))
    if (!isDescriptor(type))
      kept.push_back(entry);
  return ArrayAttr::get(entries.getContext(), kept);
}

static void dropOperands(Operation *op) {
  auto dropFrom = [](auto operands) {
    for (unsigned position : llvm::reverse(llvm::seq(operands.size())))
      if (isDescriptor(OperandRange(operands)[position].getType()))
        operands.erase(position);
  };
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    if (ArrayAttr entries = call.getArgAttrsAttr())
      call.setArgAttrsAttr(
          dropEntries(entries, call.getArgOperands().getTypes()));
    if (ArrayAttr entries = call.getResAttrsAttr())
      call.setResAttrsAttr(dropEntries(entries, op->getResultTypes()));
  }
  // These count their operands in attributes, which a range keeps right.
  if (auto branch = dyn_cast<BranchOpInterface>(op))
    for (unsigned successor : llvm::seq(op->getNumSuccessors()))
      dropFrom(
          branch.getSuccessorOperands(successor).getMutableForwardedOperands());
  else if (auto launch = dyn_cast<LaunchOp>(op))
    dropFrom(launch.getArgumentsMutable());
  else if (auto map = dyn_cast<MapOp>(op))
    dropFrom(map.getInputsMutable());
  else if (op->getNumOperands() > 0)
    op->eraseOperands(findDescriptors(op->getOperandTypes()));
}

/// Erases the arguments and results of `op`, which nothing uses any more.
static void dropDefinitions(Operation *op) {
  if (auto function = dyn_cast<func::FuncOp>(op)) {
    // A `func.func` can have any signature.
    (void)function.eraseArguments(findDescriptors(function.getArgumentTypes()));
    (void)function.eraseResults(findDescriptors(function.getResultTypes()));
  } else if (auto signature = dyn_cast<SpecializeOp>(op)) {
    auto types =
        llvm::to_vector(signature.getTypes().getAsValueRange<TypeAttr>());
    signature.setTypesAttr(dropEntries(signature.getTypes(), types));
  }
  for (Region &region : op->getRegions())
    for (Block &block : region)
      block.eraseArguments(findDescriptors(block.getArgumentTypes()));

  if (isProducer(op))
    op->erase();
  else if (BitVector results = findDescriptors(op->getResultTypes());
           results.any())
    IRRewriter(op).eraseOpResults(op, results);
}

/// Rewrites the types of function values, which may take descriptors too.
static void dropFromFunctionTypes(ArrayRef<Operation *> ops) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](FunctionType type) {
    return type.getWithoutArgsAndResults(findDescriptors(type.getInputs()),
                                         findDescriptors(type.getResults()));
  });
  for (Operation *op : ops)
    replacer.replaceElementsIn(op, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                               /*replaceTypes=*/true);
}

static LogicalResult refuse(Operation *op) {
  return emitError(op->getLoc(), "'")
         << op->getName()
         << "' cannot hold a descriptor, which exists only when compiling; "
            "only calls, launches, maps and control flow can pass one";
}

static LogicalResult eraseDescriptors(ModuleOp module) {
  SmallVector<Operation *> ops = findMentions(module);
  llvm::erase_if(ops, [](Operation *op) {
    return !op->isRegistered() || !(isProducer(op) || isForwarding(op));
  });
  for (Operation *op : ops)
    dropOperands(op);
  for (Operation *op : findMentions(module))
    if (llvm::any_of(op->getOperandTypes(), isDescriptor))
      return refuse(op);
  for (Operation *op : llvm::reverse(ops))
    dropDefinitions(op);
  dropFromFunctionTypes(findMentions(module));

  ops = findMentions(module);
  return ops.empty() ? success() : refuse(ops.back());
}

LogicalResult kin::resolveDescriptors(ModuleOp module,
                                      const ModuleHardware &hardware,
                                      bool keepOverloads) {
  if (!hasDescriptors(module))
    return success();
  if (failed(answerQueries(module, hardware, /*resolvedOnly=*/keepOverloads)))
    return failure();
  return keepOverloads ? success() : eraseDescriptors(module);
}
