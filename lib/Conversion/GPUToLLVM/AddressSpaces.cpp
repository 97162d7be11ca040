//===- AddressSpaces.cpp - Says where each array lives --------------------===//
//
// A device function takes generic pointers, so that one copy of it serves
// global, private and group arrays. Once it is inlined, LLVM infers the true
// space from the casts that are made here.
//
//===----------------------------------------------------------------------===//

#include "Conversion/GPUToLLVM/Steps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;
using namespace mlir::kin;

static MemRefType withSpace(MemRefType type, Attribute space) {
  return MemRefType::Builder(type).setMemorySpace(space);
}

static MemRefType withSpace(Type type, unsigned space) {
  return withSpace(cast<MemRefType>(type),
                   Builder(type.getContext()).getI64IntegerAttr(space));
}

/// Changes the type of `array`. Its users get a cast to the type that it had.
static void changeType(Value array, MemRefType type) {
  Type old = array.getType();
  if (old == type)
    return;
  array.setType(type);
  OpBuilder b(type.getContext());
  b.setInsertionPointAfterValue(array);
  auto cast = memref::MemorySpaceCastOp::create(b, array.getLoc(), old, array);
  array.replaceAllUsesExcept(cast, cast);
}

static unsigned getSpaceNumber(gpu::AddressSpace space,
                               const AddressSpaces &spaces) {
  if (space == gpu::AddressSpace::Workgroup)
    return spaces.workgroup;
  return space == gpu::AddressSpace::Private ? spaces.stack : spaces.global;
}

static void numberSpaces(gpu::GPUModuleOp module, const AddressSpaces &spaces) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](MemRefType type) {
    Attribute space = type.getMemorySpace();
    if (auto named = dyn_cast_if_present<gpu::AddressSpaceAttr>(space))
      type = withSpace(type, getSpaceNumber(named.getValue(), spaces));
    else if (!space)
      type = withSpace(type, spaces.generic);
    return std::pair<Type, WalkResult>(type, WalkResult::skip());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

static void setParameterSpace(gpu::GPUFuncOp kernel, unsigned space) {
  SmallVector<Type> types;
  for (Value parameter :
       kernel.getArguments().take_front(kernel.getArgumentTypes().size())) {
    if (isa<MemRefType>(parameter.getType()))
      changeType(parameter, withSpace(parameter.getType(), space));
    types.push_back(parameter.getType());
  }
  kernel.setFunctionType(FunctionType::get(kernel.getContext(), types, {}));
}

void kin::assignAddressSpaces(gpu::GPUModuleOp module,
                              const AddressSpaces &spaces) {
  numberSpaces(module, spaces);
  for (auto function : module.getOps<gpu::GPUFuncOp>())
    if (function.isKernel())
      setParameterSpace(function, spaces.global);
  for (auto global : module.getOps<memref::GlobalOp>())
    global.setType(withSpace(global.getType(), spaces.constant));

  auto workgroup = gpu::AddressSpaceAttr::get(module.getContext(),
                                              gpu::AddressSpace::Workgroup);
  module.walk([&](Operation *op) {
    if (auto alloca = dyn_cast<memref::AllocaOp>(op))
      changeType(alloca, withSpace(alloca.getType(), spaces.stack));
    else if (auto global = dyn_cast<memref::GetGlobalOp>(op))
      changeType(global, withSpace(global.getType(), spaces.constant));
    // The verifier of this op wants the space by name.
    else if (auto shared = dyn_cast<gpu::DynamicSharedMemoryOp>(op))
      changeType(shared, withSpace(shared.getType(), workgroup));
  });
}
