//===- Pointers.cpp - Between memrefs and addresses -----------------------===//

#include "Codegen/Pointers.h"

#include "Codegen/TypeSizes.h"
#include "kin/Dialect/CPU/CPU.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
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

MemRefDescriptor kin::getDescriptor(Emitter &b, Value memref) {
  return MemRefDescriptor(
      castLowered(b, memref, getLoweredType(memref.getType())));
}

Value kin::getElementAddress(Emitter &b, Value memref, ValueRange indices) {
  LLVMTypeConverter converter(b.getContext());
  auto type = cast<MemRefType>(eraseDevice(memref.getType()));
  Value descriptor = castLowered(b, memref, converter.convertType(type));
  Values lowered = llvm::map_to_vector(indices, [&](Value index) {
    return castLowered(b, index, b.getI64Type());
  });
  return LLVM::getStridedElementPtr(b, b.getLoc(), converter, type, descriptor,
                                    lowered);
}

Value kin::viewAsMemRef(Emitter &b, Value address, MemRefType type,
                        ValueRange sizes, Value block) {
  Location loc = b.getLoc();
  auto descriptor = MemRefDescriptor::poison(b, loc, getLoweredType(type));
  descriptor.setAllocatedPtr(b, loc, block ? block : address);
  descriptor.setAlignedPtr(b, loc, address);
  descriptor.setConstantOffset(b, loc, 0);
  for (unsigned dim : llvm::seq<unsigned>(sizes.size())) {
    descriptor.setSize(b, loc, dim, b.toI64(sizes[dim]));
    descriptor.setStride(b, loc, dim,
                         b.toI64(b.product(sizes.drop_front(dim + 1))));
  }
  return castLowered(b, descriptor, type);
}

Value kin::viewAsMemRef(Emitter &b, Value address, Type element, Value count) {
  return viewAsMemRef(b, address,
                      MemRefType::get(ShapedType::kDynamic, element),
                      ValueRange(count));
}

Value kin::reinterpretAs(Emitter &b, MemRefType type, Value base, Value offset,
                         ValueRange sizes, ValueRange strides) {
  auto preferStatic = [&](ArrayRef<int64_t> known, ValueRange values) {
    SmallVector<OpFoldResult> mixed = values;
    for (auto [entry, number] : llvm::zip_equal(mixed, known))
      if (ShapedType::isStatic(number))
        entry = b.getIndexAttr(number);
    return mixed;
  };
  auto [knownStrides, knownOffset] = type.getStridesAndOffset();
  return memref::ReinterpretCastOp::create(
      b, type, base, preferStatic(knownOffset, offset).front(),
      preferStatic(type.getShape(), sizes),
      preferStatic(knownStrides, strides));
}

Block &kin::getFrameEntry(Block *block) {
  Region *scope = block->getParent();
  while (!scope->getParentOp()->hasTrait<OpTrait::AutomaticAllocationScope>() ||
         isa<scf::ForOp, cpu::SimdOp, cpu::ReduceOp, memref::AllocaScopeOp>(
             scope->getParentOp()))
    scope = scope->getParentRegion();
  return scope->front();
}

Value kin::allocateOnStack(Emitter &b, Type type, int64_t count) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&getFrameEntry(b.getInsertionBlock()));
  return LLVM::AllocaOp::create(b, getPointerType(b), type,
                                b.integer(b.getI64Type(), count),
                                /*alignment=*/kCacheLineBytes);
}

Value kin::allocateTemporary(Emitter &b, Type element, ValueRange sizes) {
  auto array = memref::AllocOp::create(b, getAsOpFoldResult(sizes), element);
  array->setAttr(KinDialect::kTemporaryAttrName, b.getUnitAttr());
  return array;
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
