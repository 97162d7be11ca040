//===- ComplexAccesses.cpp - Moves a complex number at once ---------------===//
//
// A complex array need only be aligned as its parts are, so each part would be
// a separate access, to every second word of memory. Nearly every array is
// aligned to its whole element, so the kernel tests for that:
//
//   z = a[i]   ->   z = load both parts at once if a is aligned, else a[i]
//
//===----------------------------------------------------------------------===//

#include "Conversion/GPUToLLVM/Steps.h"

#include "Codegen/Pointers.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;

/// LLVM knows the alignment of every other array.
static bool isViewOfParameter(Value array, unsigned globalSpace) {
  while (auto view = array.getDefiningOp<ViewLikeOpInterface>())
    array = view.getViewSource();
  auto parameter = dyn_cast<BlockArgument>(array);
  auto type = dyn_cast<MemRefType>(array.getType());
  return parameter &&
         isa<gpu::GPUFuncOp>(parameter.getOwner()->getParentOp()) && type &&
         type.getMemorySpaceAsInt() == globalSpace;
}

template <typename OpT>
static void widenAccess(OpT op, unsigned globalSpace) {
  auto type = dyn_cast<ComplexType>(op.getMemRefType().getElementType());
  if (!type || !isa<FloatType>(type.getElementType()) ||
      !isViewOfParameter(op.getMemref(), globalSpace))
    return;
  constexpr bool kIsLoad = std::is_same_v<OpT, memref::LoadOp>;
  auto pair = VectorType::get(2, type.getElementType());
  unsigned bits = pair.getElementTypeBitWidth(), bytes = bits / 4;

  Emitter b(op);
  Value base =
      memref::ExtractAlignedPointerAsIndexOp::create(b, op.getMemref());
  auto whole = [&]() -> Values {
    Value address = getElementAddress(b, op.getMemref(), op.getIndices());
    if constexpr (kIsLoad) {
      // The optimizer would split the load of a vector again.
      Value both =
          LLVM::LoadOp::create(b, b.getIntegerType(2 * bits), address, bytes);
      auto getPart = [&](int64_t shift) -> Value {
        Value low =
            arith::ShRUIOp::create(b, both, b.integer(both.getType(), shift));
        low = arith::TruncIOp::create(b, b.getIntegerType(bits), low);
        return arith::BitcastOp::create(b, type.getElementType(), low);
      };
      Value real = getPart(0), imaginary = getPart(bits);
      return {complex::CreateOp::create(b, type, real, imaginary)};
    } else {
      Value real = complex::ReOp::create(b, op.getValue());
      Value imaginary = complex::ImOp::create(b, op.getValue());
      LLVM::StoreOp::create(
          b, vector::FromElementsOp::create(b, pair, {real, imaginary}),
          address, bytes);
      return {};
    }
  };
  op->replaceAllUsesWith(
      b.ifElse(b.equal(b.both(base, b.index(bytes - 1)), 0), whole,
               [&]() -> Values { return b.clone(*op)->getResults(); }));
  op.erase();
}

void kin::widenComplexAccesses(gpu::GPUModuleOp module,
                               const AddressSpaces &spaces) {
  module.walk([&](Operation *op) {
    TypeSwitch<Operation *>(op).Case<memref::LoadOp, memref::StoreOp>(
        [&](auto access) { widenAccess(access, spaces.global); });
  });
}
