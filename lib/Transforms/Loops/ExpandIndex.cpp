//===- ExpandIndex.cpp - The index dialect to arith -----------------------===//
//
// Only arith works on vectors, and one dialect needs only one set of checks.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Loops/Expansions.h"

#include "Codegen/Emitter.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr std::pair<StringLiteral, StringLiteral> kArithOps[] = {
    {"index.add", "arith.addi"},
    {"index.sub", "arith.subi"},
    {"index.mul", "arith.muli"},
    {"index.divs", "arith.divsi"},
    {"index.divu", "arith.divui"},
    {"index.ceildivs", "arith.ceildivsi"},
    {"index.ceildivu", "arith.ceildivui"},
    {"index.floordivs", "arith.floordivsi"},
    {"index.rems", "arith.remsi"},
    {"index.remu", "arith.remui"},
    {"index.maxs", "arith.maxsi"},
    {"index.maxu", "arith.maxui"},
    {"index.mins", "arith.minsi"},
    {"index.minu", "arith.minui"},
    {"index.shl", "arith.shli"},
    {"index.shrs", "arith.shrsi"},
    {"index.shru", "arith.shrui"},
    {"index.and", "arith.andi"},
    {"index.or", "arith.ori"},
    {"index.xor", "arith.xori"},
    {"index.casts", "arith.index_cast"},
    {"index.castu", "arith.index_castui"},
};

static Value buildArithOp(Emitter &b, Operation *op) {
  if (auto constant = dyn_cast<index::ConstantOp>(op))
    return arith::ConstantOp::create(b, constant.getValueAttr());
  if (auto constant = dyn_cast<index::BoolConstantOp>(op))
    return b.boolean(constant.getValue());
  if (auto compare = dyn_cast<index::CmpOp>(op))
    if (auto predicate = arith::symbolizeCmpIPredicate(
            index::stringifyIndexCmpPredicate(compare.getPred())))
      return b.compare(*predicate, compare.getLhs(), compare.getRhs());

  auto isSignless = [](Type type) { return type.isSignlessIntOrIndex(); };
  if (!llvm::all_of(op->getOperandTypes(), isSignless) ||
      !llvm::all_of(op->getResultTypes(), isSignless))
    return {};
  for (auto [name, equivalent] : kArithOps)
    if (op->getName().getStringRef() == name)
      return b
          .OpBuilder::create(op->getLoc(), b.getStringAttr(equivalent),
                             op->getOperands(), op->getResultTypes())
          ->getResult(0);
  return {};
}

void kin::expandIndexOp(Operation *op) {
  Emitter b(op);
  if (Value equivalent = buildArithOp(b, op))
    IRRewriter(op).replaceOp(op, equivalent);
}
