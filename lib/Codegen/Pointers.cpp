//===- Pointers.cpp - Between memrefs and addresses -----------------------===//

#include "Codegen/Pointers.h"

#include "Codegen/HostCode.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

Type kin::getLoweredType(Type type) {
  if (LLVM::isCompatibleType(type))
    return type;
  Type lowered =
      LLVMTypeConverter(type.getContext()).convertType(eraseDevice(type));
  return lowered && LLVM::isCompatibleType(lowered) ? lowered : nullptr;
}

Value kin::castLowered(Emitter &b, Value value, Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(b, type, value).getResult(0);
}

Value kin::getFirstElementAddress(Emitter &b, Value memref) {
  LLVMTypeConverter converter(b.getContext());
  auto type = cast<MemRefType>(eraseDevice(memref.getType()));
  MemRefDescriptor descriptor(
      castLowered(b, memref, converter.convertType(type)));
  return descriptor.bufferPtr(b, b.getLoc(), converter, type);
}

Value kin::viewAsMemRef(Emitter &b, Value address, Type element, Value count) {
  Location loc = b.getLoc();
  auto type = MemRefType::get(ShapedType::kDynamic, element);
  auto descriptor = MemRefDescriptor::poison(b, loc, getLoweredType(type));
  descriptor.setAllocatedPtr(b, loc, address);
  descriptor.setAlignedPtr(b, loc, address);
  descriptor.setConstantOffset(b, loc, 0);
  descriptor.setSize(b, loc, 0, b.toI64(count));
  descriptor.setConstantStride(b, loc, 0, 1);
  return castLowered(b, descriptor, type);
}

Value kin::allocateOnStack(Emitter &b, Type type, int64_t count) {
  Region *scope = b.getInsertionBlock()->getParent();
  while (!scope->getParentOp()->hasTrait<OpTrait::AutomaticAllocationScope>() ||
         isa<scf::ForOp, memref::AllocaScopeOp>(scope->getParentOp()))
    scope = scope->getParentRegion();

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&scope->front());
  return LLVM::AllocaOp::create(b, getPointerType(b), type,
                                b.integer(b.getI64Type(), count),
                                /*alignment=*/kCacheLineBytes);
}

static Value getFieldAddress(Emitter &b, Value array, Type type,
                             int64_t position) {
  if (position == 0)
    return array;
  return LLVM::GEPOp::create(
      b, array.getType(), type, array,
      ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(position)});
}

Value kin::loadField(Emitter &b, Value array, Type type, int64_t position) {
  return LLVM::LoadOp::create(b, type,
                              getFieldAddress(b, array, type, position));
}

void kin::storeField(Emitter &b, Value array, Value value, int64_t position) {
  LLVM::StoreOp::create(b, value,
                        getFieldAddress(b, array, value.getType(), position));
}
