//===- ExternalCalls.cpp - Calls with the C ABI ---------------------------===//

#include "Conversion/GPUToLLVM/Steps.h"

#include "Conversion/Link/CFunction.h"

using namespace mlir;
using namespace mlir::kin;

/// Each vendor passes an aggregate in a way of its own.
static LogicalResult verifySignature(func::FuncOp function) {
  auto reject = [&](StringRef verb) {
    return emitError(function.getLoc(), "the external function @")
           << function.getName() << " cannot " << verb << " ";
  };
  for (Type type : function.getArgumentTypes())
    if (!type.isIntOrIndexOrFloat() && !isa<MemRefType>(type))
      return reject("take") << type << " on a device; pass it in a memref";
  if (function.getNumResults() > 1)
    return reject("return") << "several values; pass a memref for them";
  for (Type type : function.getResultTypes())
    if (!type.isIntOrIndexOrFloat())
      return reject("return") << type << " on a device; pass a memref for it";
  return success();
}

LogicalResult kin::lowerExternalCalls(gpu::GPUModuleOp module,
                                      const AddressSpaces &spaces) {
  DenseMap<StringRef, CFunction> callees;
  for (auto function :
       llvm::make_early_inc_range(module.getOps<func::FuncOp>())) {
    if (!function.isExternal())
      continue;
    if (failed(verifySignature(function)))
      return failure();
    // Every convention passes these types alike, so it needs no triple.
    CFunction callee(function, llvm::Triple(), spaces.generic);
    LLVM::LLVMFuncOp declaration = callee.getOp();
    for (Type result : function.getResultTypes())
      declaration.setResultAttrs(
          0, getCExtension(result, function.getResultAttrDict(0)));
    // It may hold a barrier.
    declaration.setConvergent(true);
    declaration.setNoUnwind(true);
    OpBuilder(function).insert(declaration);
    callees.try_emplace(function.getName(), callee);
    function.erase();
  }
  module.walk([&](func::CallOp call) {
    auto callee = callees.find(call.getCallee());
    if (callee == callees.end())
      return;
    Emitter b(call);
    call.replaceAllUsesWith(callee->second.emitCall(b, call.getOperands()));
    call.erase();
  });
  return success();
}
