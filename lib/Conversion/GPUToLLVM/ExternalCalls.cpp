//===- ExternalCalls.cpp - Calls with the C ABI ---------------------------===//

#include "Conversion/GPUToLLVM/Steps.h"

#include "Codegen/Pointers.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::kin;

/// C widens a small integer as it passes it. `declared` may be null.
static DictionaryAttr getExtension(Type type, DictionaryAttr declared) {
  Builder b(type.getContext());
  if (!type.isInteger() || type.getIntOrFloatBitWidth() >= 32)
    return b.getDictionaryAttr({});
  StringRef zero = LLVM::LLVMDialect::getZExtAttrName();
  bool isUnsigned = type.isInteger(1) || type.isUnsignedInteger() ||
                    (declared && declared.contains(zero));
  return b.getDictionaryAttr(
      b.getNamedAttr(isUnsigned ? zero : LLVM::LLVMDialect::getSExtAttrName(),
                     b.getUnitAttr()));
}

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

static LLVM::LLVMFuncOp declare(func::FuncOp function, Type pointer,
                                const LLVMTypeConverter &converter) {
  auto lower = [&](Type type) {
    return isa<MemRefType>(type) ? pointer : converter.convertType(type);
  };
  Emitter b(function);
  ArrayRef<Type> inputs = function.getArgumentTypes();
  ArrayRef<Type> results = function.getResultTypes();
  auto declaration = LLVM::LLVMFuncOp::create(
      b, function.getName(),
      LLVM::LLVMFunctionType::get(results.empty()
                                      ? LLVM::LLVMVoidType::get(b.getContext())
                                      : lower(results.front()),
                                  llvm::map_to_vector(inputs, lower)));
  for (auto [index, type] : llvm::enumerate(inputs))
    declaration.setArgAttrs(index,
                            getExtension(type, function.getArgAttrDict(index)));
  if (!results.empty())
    declaration.setResultAttrs(
        0, getExtension(results.front(), function.getResultAttrDict(0)));
  // It may hold a barrier.
  declaration.setConvergent(true);
  declaration.setNoUnwind(true);
  if (Attribute files = function->getAttr(KinDialect::kLinkAttrName))
    declaration->setAttr(KinDialect::kLinkAttrName, files);
  return declaration;
}

static void lowerCall(func::CallOp call, LLVM::LLVMFuncOp callee,
                      const LLVMTypeConverter &converter) {
  Emitter b(call);
  Values arguments;
  for (auto [operand, parameter] :
       llvm::zip_equal(call.getOperands(), callee.getArgumentTypes())) {
    Value argument =
        castLowered(b, operand, converter.convertType(operand.getType()));
    if (auto array = dyn_cast<MemRefType>(operand.getType()))
      argument = b.createOrFold<LLVM::AddrSpaceCastOp>(
          parameter, MemRefDescriptor(argument).bufferPtr(b, b.getLoc(),
                                                          converter, array));
    arguments.push_back(argument);
  }
  auto lowered = LLVM::CallOp::create(b, callee, arguments);
  for (Value result : call.getResults())
    result.replaceAllUsesWith(
        castLowered(b, lowered.getResult(), result.getType()));
  call.erase();
}

LogicalResult kin::lowerExternalCalls(gpu::GPUModuleOp module,
                                      const AddressSpaces &spaces) {
  LLVMTypeConverter converter(module.getContext());
  Type pointer =
      LLVM::LLVMPointerType::get(module.getContext(), spaces.generic);
  DenseMap<StringRef, LLVM::LLVMFuncOp> declarations;
  for (auto function :
       llvm::make_early_inc_range(module.getOps<func::FuncOp>())) {
    if (!function.isExternal())
      continue;
    if (failed(verifySignature(function)))
      return failure();
    declarations[function.getName()] = declare(function, pointer, converter);
    function.erase();
  }
  module.walk([&](func::CallOp call) {
    if (LLVM::LLVMFuncOp callee = declarations.lookup(call.getCallee()))
      lowerCall(call, callee, converter);
  });
  return success();
}
