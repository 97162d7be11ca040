//===- Outliner.cpp - Moves a parallel op's work into functions -----------===//

#include "Conversion/KinToParallel/Outliner.h"

#include "Codegen/HostCode.h"
#include "Codegen/Pointers.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

//===----------------------------------------------------------------------===//
// Environment
//===----------------------------------------------------------------------===//

Environment::Environment(Emitter &b, ValueRange values) {
  for (Value value : values)
    (matchPattern(value, m_Constant()) ? constants : variables).insert(value);
  type = LLVM::LLVMStructType::getLiteral(
      b.getContext(), llvm::map_to_vector(variables, [](Value value) {
        return getLoweredType(value.getType());
      }));

  Value packed = LLVM::PoisonOp::create(b, type);
  for (auto [field, value] : llvm::enumerate(variables))
    packed = LLVM::InsertValueOp::create(
        b, packed, castLowered(b, value, type.getBody()[field]),
        static_cast<int64_t>(field));
  address = allocateOnStack(b, type);
  LLVM::StoreOp::create(b, packed, address);
}

IRMapping Environment::unpack(Emitter &b, Value address) const {
  IRMapping mapping;
  for (Value constant : constants)
    b.clone(*constant.getDefiningOp(), mapping);
  Value packed = LLVM::LoadOp::create(b, type, address);
  for (auto [field, value] : llvm::enumerate(variables)) {
    Value lowered =
        LLVM::ExtractValueOp::create(b, packed, static_cast<int64_t>(field));
    mapping.map(value, castLowered(b, lowered, value.getType()));
  }
  return mapping;
}

//===----------------------------------------------------------------------===//
// Outliner
//===----------------------------------------------------------------------===//

Outliner::Outliner(ParallelModule &parent, Operation *site)
    : parent(parent), site(site), node(getPlacement(site, parent.hardware)) {}

const HardwareNode &Outliner::getCPU() const {
  return getRunningCPU(site, parent.hardware);
}

ScalarBody Outliner::buildBody(TypeRange leading, ValueRange captured,
                               ScalarBody::BuildFn build) const {
  return {site->getLoc(), leading, captured, build,
          [&](Operation *body) { parent.inliner.inlineCalls(body, node); }};
}

func::FuncOp
Outliner::addFunction(StringRef role, TypeRange arguments, TypeRange results,
                      function_ref<Values(Emitter &, ValueRange)> build) const {
  Emitter b(site->getLoc(), site->getContext());
  StringRef caller = site->getParentOfType<FunctionOpInterface>().getName();
  auto function =
      func::FuncOp::create(b, parent.symbols.getFreshName(caller + "." + role),
                           b.getFunctionType(arguments, results));
  function.setPrivate();
  markLowered(function, node);
  function->setAttr(KinDialect::kCheckedAttrName, b.getUnitAttr());
  parent.symbols.getTable().insert(function);
  parent.worklist.push_back(function);

  b.setInsertionPointToStart(function.addEntryBlock());
  func::ReturnOp::create(b, build(b, function.getArguments()));
  return function;
}

Value kin::getFunctionValue(Emitter &b, func::FuncOp function) {
  return func::ConstantOp::create(b, function.getFunctionType(),
                                  function.getName());
}

FunctionType kin::getParallelBodyType(Builder &b) {
  Type pointer = getPointerType(b), index = b.getIndexType();
  return b.getFunctionType({pointer, index, index, pointer}, {});
}

Closure Outliner::outline(
    Emitter &b, ValueRange captured,
    function_ref<void(Emitter &, IRMapping &, Chunk)> build) const {
  Environment environment(b, captured);
  func::FuncOp body = addFunction(
      "parallel", getParallelBodyType(b).getInputs(), {},
      [&](Emitter &inner, ValueRange arguments) {
        IRMapping mapping = environment.unpack(inner, arguments[0]);
        build(inner, mapping, {arguments[1], arguments[2], arguments[3]});
        return Values();
      });
  return {body, environment.getAddress()};
}

void Outliner::emitParallelFor(
    Emitter &b, Value count, Value grain, ValueRange captured,
    function_ref<void(Emitter &, IRMapping &, Chunk)> build) const {
  auto [body, environment] = outline(b, captured, build);
  emitParallelFor(b, getFunctionValue(b, body), environment, count, grain);
}

void Outliner::emitParallelFor(Emitter &b, Value body, Value environment,
                               Value count, Value grain) const {
  if (site->hasAttr(KinDialect::kSerialAttrName))
    grain = b.integer(grain.getType(), INT64_MAX);
  parent.symbols.call(b, kParallelForName, {},
                      {body, environment, count, grain});
}

Value kin::describeArrays(Emitter &b, ValueRange arrays) {
  Type i64 = b.getI64Type();
  Values words;
  for (Value array : arrays) {
    auto type = cast<MemRefType>(array.getType());
    words.push_back(
        LLVM::PtrToIntOp::create(b, i64, getFirstElementAddress(b, array)));
    // The address of element 1 of an array at null is the element's size.
    Value null = LLVM::ZeroOp::create(b, getPointerType(b));
    Value second = LLVM::GEPOp::create(b, null.getType(),
                                       getLoweredType(type.getElementType()),
                                       null, ArrayRef<LLVM::GEPArg>{1});
    words.push_back(LLVM::PtrToIntOp::create(b, i64, second));
    words.push_back(b.index(type.getRank()));
    llvm::append_range(words, b.sizes(array));
    llvm::append_range(words, b.strides(array));
  }
  auto count = static_cast<int64_t>(words.size());
  Value description = allocateOnStack(b, i64, count);
  for (int64_t position : llvm::seq(count))
    storeField(b, description, b.toI64(words[position]), position);
  return description;
}
