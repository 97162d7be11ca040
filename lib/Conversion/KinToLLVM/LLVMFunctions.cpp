//===- LLVMFunctions.cpp - Declaring and wrapping llvm.func ---------------===//

#include "Conversion/KinToLLVM/LLVMFunctions.h"

using namespace mlir;
using namespace mlir::kin;

LLVM::LLVMFuncOp kin::declareRuntimeFunction(Emitter &b,
                                             RuntimeSymbols &symbols,
                                             StringRef name, Type result,
                                             ArrayRef<Type> arguments) {
  if (auto existing = symbols.getTable().lookup<LLVM::LLVMFuncOp>(name))
    return existing;
  OpBuilder detached(b.getContext());
  auto function = LLVM::LLVMFuncOp::create(
      detached, b.getLoc(), name,
      LLVM::LLVMFunctionType::get(
          result ? result : LLVM::LLVMVoidType::get(b.getContext()),
          arguments));
  function.setNoUnwind(true);
  function.setWillReturn(true);
  symbols.getTable().insert(function);
  return function;
}

Value kin::getThreadConstant(Emitter &b, RuntimeSymbols &symbols,
                             StringRef name, Type type) {
  LLVM::LLVMFuncOp function =
      declareRuntimeFunction(b, symbols, name, type, {});
  // As with errno, LLVM may then share one call among inlined functions.
  auto none = LLVM::ModRefInfo::NoModRef;
  function.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
      b.getContext(), none, none, none, none, none, none));
  return LLVM::CallOp::create(b, function, ValueRange()).getResult();
}

/// Upstream's `insertArgument` fails for a function that returns nothing.
static void appendArgument(LLVM::LLVMFuncOp function, Value like) {
  LLVM::LLVMFunctionType type = function.getFunctionType();
  SmallVector<Type> inputs(type.getParams());
  inputs.push_back(like.getType());
  function_interface_impl::insertFunctionArguments(
      function, type.getNumParams(), like.getType(), {}, like.getLoc(),
      type.getNumParams(), type.clone(inputs, type.getReturnType()));
}

LLVM::LLVMFuncOp kin::wrapBody(LLVM::LLVMFuncOp function,
                               RuntimeSymbols &symbols, StringRef suffix,
                               function_ref<Values(Emitter &)> prepare) {
  LLVM::LLVMFuncOp inner = function.cloneWithoutRegions();
  inner.setName(symbols.getFreshName(function.getName() + suffix));
  inner.setLinkage(LLVM::Linkage::Internal);
  inner.setVisibility_(LLVM::Visibility::Default);
  inner.getBody().takeBody(function.getBody());
  symbols.getTable().insert(inner);

  Emitter b(function);
  b.setInsertionPointToStart(function.addEntryBlock(b));
  Values arguments(function.getArguments());
  for (Value added : prepare(b)) {
    appendArgument(inner, added);
    arguments.push_back(added);
  }
  auto call = LLVM::CallOp::create(b, inner, arguments);
  call.setCConv(inner.getCConv());
  LLVM::ReturnOp::create(b, call.getResults());
  return inner;
}
