//===- Booleans.cpp - Booleans in memory ----------------------------------===//

#include "Conversion/LLVMCommon/Booleans.h"

#include "Codegen/Emitter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::kin;

static void loadAsByte(LLVM::LoadOp load) {
  if (!load.getType().isInteger(1))
    return;
  Emitter b(load);
  b.setInsertionPointAfter(load);
  Value byte = load.getResult();
  byte.setType(b.getI8Type());
  Value zero = LLVM::ConstantOp::create(b, b.getI8Type(), 0);
  auto isTrue = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, byte, zero);
  byte.replaceAllUsesExcept(isTrue, isTrue);
}

static void storeAsByte(LLVM::StoreOp store) {
  if (!store.getValue().getType().isInteger(1))
    return;
  Emitter b(store);
  store.getValueMutable().set(
      LLVM::ZExtOp::create(b, b.getI8Type(), store.getValue()));
}

void kin::accessBooleansAsBytes(Operation *root) {
  root->walk([](Operation *op) {
    llvm::TypeSwitch<Operation *>(op).Case(loadAsByte).Case(storeAsByte);
  });
}
