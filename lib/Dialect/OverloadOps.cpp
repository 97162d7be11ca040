//===- OverloadOps.cpp - Overloads, intrinsics and kernels ----------------===//

#include "Dialect/Callee.h"
#include "Dialect/Guards.h"
#include "Dialect/Syntax.h"
#include "Support/Spelling.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace mlir::kin;

//===----------------------------------------------------------------------===//
// Syntax
//===----------------------------------------------------------------------===//

/// Parses what follows `where`.
static ParseResult parseBounds(OpAsmParser &parser, ArrayAttr &result) {
  SmallVector<BoundAttr> bounds;
  if (parser.parseCommaSeparatedList(
          [&] { return parseBound(parser, bounds.emplace_back()); }))
    return failure();
  result =
      parser.getBuilder().getArrayAttr(llvm::to_vector_of<Attribute>(bounds));
  return success();
}

/// Parses `(%a: A) -> R`.
static ParseResult
parseSignature(OpAsmParser &parser,
               SmallVectorImpl<OpAsmParser::Argument> &arguments,
               TypeAttr &type) {
  SmallVector<Type> results;
  if (parser.parseArgumentList(arguments, AsmParser::Delimiter::Paren,
                               /*allowType=*/true) ||
      parser.parseOptionalArrowTypeList(results))
    return failure();
  type = TypeAttr::get(parser.getBuilder().getFunctionType(
      llvm::map_to_vector(arguments,
                          [](auto &argument) { return argument.type; }),
      results));
  return success();
}

/// Prints the arguments, the results and the `where` clause.
static void printSignature(OpAsmPrinter &printer, Overload overload) {
  printer << '(';
  llvm::interleaveComma(
      overload.getBody().getArguments(), printer,
      [&](BlockArgument argument) { printer.printRegionArgument(argument); });
  printer << ')';
  printer.printOptionalArrowTypeList(overload.getFunctionType().getResults());
  if (ArrayAttr bounds = overload.getBoundsAttr(); bounds && !bounds.empty()) {
    printer << " where ";
    llvm::interleaveComma(bounds.getAsRange<BoundAttr>(), printer,
                          [&](BoundAttr bound) { printBound(printer, bound); });
  }
}

/// Parses the clauses after a signature, each at most once, in any order.
template <typename Properties>
static ParseResult parseClauses(OpAsmParser &parser, Properties &properties,
                                NamedAttrList &attributes) {
  Builder &builder = parser.getBuilder();
  SmallVector<StringRef, 3> seen;
  StringRef clause;
  for (SMLoc loc = parser.getCurrentLocation();
       succeeded(parser.parseOptionalKeyword(
           &clause, {"where", "matching", "priority", "when"}));
       loc = parser.getCurrentLocation()) {
    if (llvm::is_contained(seen, clause))
      return parser.emitError(loc, "duplicate '") << clause << "' clause";
    seen.push_back(clause);

    if (clause == "where") {
      if (parseBounds(parser, properties.bounds))
        return failure();
    } else if (clause == "matching") {
      if (parser.parseAttribute(properties.matching))
        return failure();
    } else if (clause == "when") {
      StringAttr guard;
      if (parser.parseSymbolName(guard))
        return failure();
      attributes.set(KinDialect::kGuardAttrName, FlatSymbolRefAttr::get(guard));
    } else {
      int64_t priority = 0;
      if (parser.parseInteger(priority))
        return failure();
      if (priority != 0)
        properties.priority = builder.getI64IntegerAttr(priority);
    }
  }
  return success();
}

/// Fills `body` with what `= @function` stands for. A `func.call` cannot have
/// generic types, so those are checked once they are known.
static void buildForwardingBody(Region &body, Location loc, FunctionType type,
                                FlatSymbolRefAttr function) {
  OpBuilder builder(loc.getContext());
  Block *block =
      builder.createBlock(&body, {}, type.getInputs(),
                          SmallVector<Location>(type.getNumInputs(), loc));
  Operation *call = nullptr;
  if (isGeneric(type))
    call = DispatchOp::create(builder, loc, type.getResults(), function,
                              block->getArguments(), nullptr, nullptr);
  else
    call = func::CallOp::create(builder, loc, function, type.getResults(),
                                block->getArguments());
  ReturnOp::create(builder, loc, call->getResults());
}

/// The function of `= @function`, if that would parse to this overload's body.
static FlatSymbolRefAttr getForwardedFunction(Overload overload) {
  Region &body = overload.getBody();
  if (!body.hasOneBlock() || !llvm::hasNItems(body.front(), 2))
    return {};
  Operation &call = body.front().front(), &terminator = body.front().back();
  bool isCall = isGeneric(overload.getFunctionType()) ? isa<DispatchOp>(call)
                                                      : isa<func::CallOp>(call);
  if (!isCall || call.getAttrDictionary().size() != 1 ||
      !terminator.getAttrs().empty() ||
      !llvm::equal(call.getOperands(), body.getArguments()) ||
      !llvm::equal(terminator.getOperands(), call.getResults()))
    return {};
  return call.getAttrOfType<FlatSymbolRefAttr>("callee");
}

template <typename OpT>
static ParseResult parseOverload(OpAsmParser &parser, OperationState &state) {
  auto &properties = state.getOrAddProperties<typename OpT::Properties>();
  SmallVector<OpAsmParser::Argument> arguments;
  if (parseCallee(parser, properties.callee) || parser.parseKeyword("on") ||
      parseHardware(parser, properties.hardware) ||
      parseSignature(parser, arguments, properties.function_type) ||
      parseClauses(parser, properties, state.attributes) ||
      parser.parseOptionalAttrDictWithKeyword(state.attributes))
    return failure();

  Region &body = *state.addRegion();
  if (parser.parseOptionalEqual())
    return parser.parseRegion(body, arguments);
  StringAttr function;
  if (parser.parseSymbolName(function))
    return failure();
  buildForwardingBody(body, state.location,
                      cast<FunctionType>(properties.function_type.getValue()),
                      FlatSymbolRefAttr::get(function));
  return success();
}

static void printOverload(OpAsmPrinter &printer, Overload overload) {
  printer << ' ' << formatCallee(overload.getCalleeAttr()) << " on ";
  printHardware(printer, overload, overload.getHardwareAttr());
  printer << ' ';
  printSignature(printer, overload);
  if (DictionaryAttr matching = overload.getMatchingAttr())
    printer << " matching " << matching;
  if (int64_t priority = overload.getSignedPriority())
    printer << " priority " << priority;
  if (FlatSymbolRefAttr guard = overload.getGuardAttr())
    printer << " when " << guard;
  printer.printOptionalAttrDictWithKeyword(
      overload->getDiscardableAttrDictionary().getValue(),
      {KinDialect::kGuardAttrName});

  if (FlatSymbolRefAttr function = getForwardedFunction(overload)) {
    printer << " = " << function;
    return;
  }
  printer << ' ';
  printer.printRegion(overload.getBody(), /*printEntryBlockArgs=*/false);
}

//===----------------------------------------------------------------------===//
// Verification
//===----------------------------------------------------------------------===//

/// Checks that a call determines every type variable that `overload` uses.
static LogicalResult verifyVariables(Overload overload) {
  llvm::SmallDenseSet<StringAttr> determined;
  overload.getFunctionType().walk(
      [&](VarType type) { determined.insert(type.getVariable()); });
  auto reportUndetermined = [&](Operation *user, StringAttr variable) {
    return emitError(user->getLoc(), "type variable ")
           << variable.getValue()
           << " is not determined by the overload's arguments or results";
  };

  llvm::SmallDenseSet<StringAttr> bounded;
  for (Attribute attr : overload.getBoundsAttr()
                            ? overload.getBoundsAttr().getValue()
                            : ArrayRef<Attribute>()) {
    auto bound = cast<BoundAttr>(attr);
    StringAttr variable = bound.getVariable();
    if (!determined.contains(variable))
      return reportUndetermined(overload, variable);
    if (!bounded.insert(variable).second)
      return overload.emitOpError("bounds ") << variable.getValue() << " twice";
    if (llvm::any_of(bound.getTypes(), isGeneric))
      return overload.emitOpError("must bound ")
             << variable.getValue() << " by concrete types";
  }

  StringAttr stray;
  AttrTypeWalker walker;
  walker.addWalk([&](Type type) {
    if (auto var = dyn_cast<VarType>(type))
      stray = var.getVariable();
    else if (auto real = dyn_cast<RealType>(type))
      stray = real.getVariable();
    else
      return WalkResult::advance();
    return determined.contains(stray) ? WalkResult::advance()
                                      : WalkResult::interrupt();
  });
  auto isStray = [&](auto element) {
    return walker.walk(element).wasInterrupted();
  };
  WalkResult result = overload->walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool found = llvm::any_of(op->getResultTypes(), isStray) ||
                 (op == overload && isStray(overload.getFunctionType())) ||
                 isStray(op->getRawDictionaryAttrs());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        found = found || llvm::any_of(block.getArgumentTypes(), isStray);
    return found ? WalkResult(reportUndetermined(op, stray))
                 : WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

/// A misspelt name would otherwise be ignored, as discardable attributes are.
static LogicalResult verifyMatching(Overload overload) {
  auto op = dyn_cast<OpNameAttr>(overload.getCalleeAttr());
  DictionaryAttr matching = overload.getMatchingAttr();
  if (!op || !matching || !op.getOperationName().isRegistered())
    return success();
  auto known =
      llvm::to_vector(llvm::make_first_range(getInitialAttributes(op)));
  for (NamedAttribute attr : matching) {
    if (llvm::is_contained(known, attr.getName()))
      continue;
    SpellingSuggestion suggestion(attr.getName());
    for (StringAttr name : known)
      suggestion.consider(name);
    return emitError(overload.getLoc())
           << formatCallee(op) << " has no attribute '"
           << attr.getName().getValue() << "' to match" << suggestion.format();
  }
  return success();
}

static LogicalResult verifyOverload(Overload overload) {
  if (!llvm::equal(overload.getBody().getArgumentTypes(),
                   overload.getFunctionType().getInputs()))
    return overload.emitOpError("has a body whose arguments differ from its "
                                "signature ")
           << overload.getFunctionType();
  for (Block &block : overload.getBody()) {
    Operation &last = block.back();
    if (last.getNumSuccessors() == 0 && !isa<ReturnOp>(last))
      return last.emitOpError("cannot end an overload; use 'kin.return'");
  }
  return failure(failed(verifyVariables(overload)) ||
                 failed(verifyMatching(overload)));
}

LogicalResult AttributeOp::verify() {
  // Only resolve can tell whether a function is a guard.
  auto overload = (*this)->getParentOfType<Overload>();
  if (!overload || isa<FlatSymbolRefAttr>(overload.getCalleeAttr()))
    return success();
  DictionaryAttr matching = overload.getMatchingAttr();
  if (matching && isa_and_present<AnyValueAttr>(matching.get(getKey())))
    return success();
  return emitOpError("needs its overload to have matching {")
         << getKey() << " = #kin.any}";
}

LogicalResult ReturnOp::verify() {
  ArrayRef<Type> expected =
      cast<Overload>((*this)->getParentOp()).getFunctionType().getResults();
  if (llvm::equal(getOperandTypes(), expected))
    return success();
  if (isa<KernelOp>((*this)->getParentOp()))
    return emitError("a kernel returns nothing; store the result in an array");
  return emitOpError("returns (")
         << getOperandTypes() << "), but its overload returns (" << expected
         << ")";
}

ParseResult OverloadOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseOverload<OverloadOp>(parser, result);
}
void OverloadOp::print(OpAsmPrinter &p) { printOverload(p, *this); }
LogicalResult OverloadOp::verifyRegions() { return verifyOverload(*this); }
LogicalResult OverloadOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return failure(failed(verifyCallee(*this, getCallee(), symbols)) ||
                 failed(verifyGuard(*this, symbols)));
}

ParseResult IntrinsicOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseOverload<IntrinsicOp>(parser, result);
}
void IntrinsicOp::print(OpAsmPrinter &p) { printOverload(p, *this); }
LogicalResult IntrinsicOp::verifyRegions() { return verifyOverload(*this); }
LogicalResult IntrinsicOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return failure(failed(verifyCallee(*this, getCallee(), symbols)) ||
                 failed(verifyGuard(*this, symbols)));
}

//===----------------------------------------------------------------------===//
// KernelOp
//===----------------------------------------------------------------------===//

ParseResult KernelOp::parse(OpAsmParser &parser, OperationState &result) {
  auto &properties = result.getOrAddProperties<Properties>();
  SmallVector<OpAsmParser::Argument> arguments;
  (void)mlir::impl::parseOptionalVisibilityKeyword(parser, result.attributes);
  return failure(parser.parseSymbolName(properties.sym_name) ||
                 parseSignature(parser, arguments, properties.function_type) ||
                 (succeeded(parser.parseOptionalKeyword("where")) &&
                  parseBounds(parser, properties.bounds)) ||
                 parser.parseOptionalAttrDictWithKeyword(result.attributes) ||
                 parser.parseRegion(*result.addRegion(), arguments));
}

void KernelOp::print(OpAsmPrinter &p) {
  p << ' ';
  if (std::optional<StringRef> visibility = getSymVisibility())
    p << *visibility << ' ';
  p.printSymbolName(getSymName());
  printSignature(p, *this);
  p.printOptionalAttrDictWithKeyword(
      (*this)->getDiscardableAttrDictionary().getValue());
  p << ' ';
  p.printRegion(getBody(), /*printEntryBlockArgs=*/false);
}

HardwareAttr KernelOp::getHardwareAttr() {
  return HardwareAttr::get(getContext(), "generic");
}

LogicalResult KernelOp::verify() {
  FunctionType type = getFunctionType();
  if (type.getNumResults() > 0)
    return emitError("a kernel returns nothing; store the result in an array");
  if (type.getNumInputs() == 0 || !isa<ItemType>(type.getInput(0)))
    return emitOpError("must take a !kin.item or a !kin.nd_item first");
  for (Type input : type.getInputs().drop_front()) {
    if (isa<ItemType>(input))
      return emitOpError("takes only one work item");
    if (DeviceAttr device = getDevice(input))
      return emitOpError("must take ")
             << eraseDevice(input) << ", since " << device
             << " is erased on entering the device's code";
  }
  return success();
}

LogicalResult KernelOp::verifyRegions() { return verifyOverload(*this); }
