//===- NarrowKernels.cpp - Kernels that count in 32 bits ------------------===//
//
// A GPU takes two to four instructions for a step of 64-bit arithmetic, and an
// index has 64 bits. Nearly every launch is far smaller than that, so a kernel
// gets a copy that assumes so, and the host picks one at each launch. From the
// assumptions, scalar evolution bounds the other values:
//
//   %next = add i64 %i, 1                     %next = add nsw i32 %i, 1
//   %j = smin i64 %next, %last          ->    %j = smin i32 %next, %last
//   load (gep (gep %a, %row * %n), %j)        load (gep %a, sext(%row * %n +
//   %j))
//
//===----------------------------------------------------------------------===//

#include "LLVMIR/NarrowKernels.h"

#include "LLVMIR/Modules.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <cmath>

using namespace llvm;
using namespace llvm::kin;
using namespace llvm::PatternMatch;

/// It leaves room for the sum of two parameters.
static constexpr int64_t kParameterBound = 1 << 30;
/// A copy must cost at most this share of its kernel.
static constexpr double kWorthwhileShare = 0.9;

static bool isWide(const Value *value) {
  return value->getType()->isIntegerTy(64);
}

static bool isGroupId(const Value *value) {
  using namespace Intrinsic;
  const auto *call = dyn_cast<IntrinsicInst>(value);
  return call && is_contained<ID>(
                     {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y,
                      nvvm_read_ptx_sreg_ctaid_z, amdgcn_workgroup_id_x,
                      amdgcn_workgroup_id_y, amdgcn_workgroup_id_z},
                     call->getIntrinsicID());
}

/// Whether it is added to a group's id, as for a range that takes several
/// grids.
static bool isFirstGroup(Argument &parameter) {
  return any_of(parameter.users(), [&](User *user) {
    Value *id = nullptr;
    return match(user,
                 m_c_Add(m_Specific(&parameter), m_ZExtOrSExt(m_Value(id)))) &&
           isGroupId(id);
  });
}

/// Writes what `kernel` may assume into it, and returns its parameters' bounds.
static SmallVector<int64_t> assumeLimits(Function &kernel,
                                         NarrowLimits limits) {
  for (Instruction &op : instructions(kernel))
    if (isGroupId(&op))
      cast<CallInst>(op).addRangeRetAttr(
          {APInt(32, 0), APInt(32, limits.groups)});
  SmallVector<int64_t> bounds(kernel.arg_size());
  for (auto [parameter, bound] : zip_equal(kernel.args(), bounds)) {
    if (!isWide(&parameter) || parameter.use_empty())
      continue;
    bound = isFirstGroup(parameter) ? 1 : kParameterBound;
    if (bound == 1)
      parameter.replaceAllUsesWith(ConstantInt::get(parameter.getType(), 0));
    parameter.addAttr(
        Attribute::get(kernel.getContext(), Attribute::Range,
                       ConstantRange(APInt(64, 0), APInt(64, bound))));
  }
  return bounds;
}

namespace {
/// Computes the low half of every 64-bit integer beside it, and uses that
/// wherever it is enough. What is then unused is left for a later pass.
class Narrower {
public:
  Narrower(Function &kernel, FunctionAnalysisManager &analyses,
           NarrowLimits limits)
      : kernel(kernel), loops(analyses.getResult<LoopAnalysis>(kernel)),
        limits(limits), b(kernel.getContext()) {
    for (BasicBlock *block : ReversePostOrderTraversal(&kernel))
      append_range(ops, make_pointer_range(*block));
    analyze(analyses);
  }

  void run();

private:
  void analyze(FunctionAnalysisManager &analyses);
  ConstantRange boundByEdges(PHINode &phi, const ConstantRange &known,
                             LazyValueInfo &values) const;
  ConstantRange getRange(Value *value) const;
  /// Whether the low half of `value` extends to all of it.
  bool fits(Value *value) { return getRange(value).getMinSignedBits() <= 32; }
  bool isNatural(Value *value) { return getRange(value).getActiveBits() < 32; }
  bool isInShortLoop(Instruction &op);
  Value *getLow(Value *value);
  Value *narrowArithmetic(BinaryOperator &op);
  /// The low half of `op`, from those of its operands; or null.
  Value *narrow(Instruction &op);
  Value *narrowAddress(Instruction &access, Value *address);
  Value *narrowComparison(ICmpInst &op);
  void visit(Instruction &op);

  Function &kernel;
  LoopInfo &loops;
  NarrowLimits limits;
  IRBuilder<> b;
  /// Each comes after its operands, unless it is a phi.
  SmallVector<Instruction *> ops;
  DenseMap<Value *, ConstantRange> ranges;
  DenseSet<Value *> steppingAddresses;
  DenseMap<Value *, Value *> lows;
  /// They are made last, so that each op is visited with its own operands.
  SmallVector<std::pair<Use *, Value *>> replacements;
};
} // namespace

/// What the branches into its block say of `phi`, which is within `known`. A
/// loop tests its counter before the step, which `values` cannot follow.
ConstantRange Narrower::boundByEdges(PHINode &phi, const ConstantRange &known,
                                     LazyValueInfo &values) const {
  ConstantRange all = ConstantRange::getEmpty(64);
  for (auto [input, from] : zip_equal(phi.incoming_values(), phi.blocks())) {
    ConstantRange range =
        values.getConstantRangeOnEdge(input, from, phi.getParent());
    const APInt *step = nullptr;
    CmpPredicate test;
    Value *end = nullptr;
    BasicBlock *taken = nullptr, *other = nullptr;
    if (match(input.get(), m_Add(m_Specific(&phi), m_APInt(step))) &&
        match(
            from->getTerminator(),
            m_Br(m_ICmp(test, m_Specific(&phi), m_Value(end)), taken, other)) &&
        other != phi.getParent()) {
      ConstantRange before =
          ConstantRange::makeAllowedICmpRegion(test, getRange(end));
      range = range.intersectWith(
          before.intersectWith(known, ConstantRange::Signed).add(*step),
          ConstantRange::Signed);
    }
    all = all.unionWith(range, ConstantRange::Signed);
  }
  return all;
}

/// One analysis knows how a counter grows, and the other what branches say.
/// Neither may be asked once the function is half rewritten.
void Narrower::analyze(FunctionAnalysisManager &analyses) {
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(kernel);
  auto &values = analyses.getResult<LazyValueAnalysis>(kernel);
  for (Instruction *op : ops) {
    if (op->getType()->isPointerTy() &&
        isa<SCEVAddRecExpr>(evolution.getSCEV(op)))
      steppingAddresses.insert(op);
    if (!isWide(op))
      continue;
    ConstantRange range = evolution.getSignedRange(evolution.getSCEV(op));
    auto restrictTo = [&](const ConstantRange &other) {
      range = range.intersectWith(other, ConstantRange::Signed);
    };
    restrictTo(values.getConstantRange(op, op, /*UndefAllowed=*/false));
    if (auto *phi = dyn_cast<PHINode>(op))
      restrictTo(boundByEdges(*phi, range, values));
    if (auto *binary = dyn_cast<BinaryOperator>(op))
      restrictTo(
          getRange(op->getOperand(0))
              .binaryOp(binary->getOpcode(), getRange(op->getOperand(1))));
    ranges.insert({op, range});
  }
}

ConstantRange Narrower::getRange(Value *value) const {
  auto known = ranges.find(value);
  return known != ranges.end()
             ? known->second
             : computeConstantRange(value, /*ForSigned=*/true);
}

static bool isAccess(const Instruction &op) {
  return isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(op);
}

bool Narrower::isInShortLoop(Instruction &op) {
  constexpr int kMostAccesses = 3;
  Loop *loop = loops.getLoopFor(op.getParent());
  return loop && sum_of(map_range(loop->blocks(), [](BasicBlock *block) {
                   return count_if(*block, isAccess);
                 })) <= kMostAccesses;
}

Value *Narrower::getLow(Value *value) {
  Value *low = lows.lookup(value);
  return low ? low : b.CreateSExtOrTrunc(value, b.getInt32Ty());
}

Value *Narrower::narrowArithmetic(BinaryOperator &op) {
  Value *left = op.getOperand(0), *right = op.getOperand(1);
  bool isShortShift = getRange(right).getUnsignedMax().ult(32);
  bool isExact = false;
  switch (op.getOpcode()) {
  // The low half of these depends on no high half.
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor:
    isExact = true;
    break;
  case Instruction::Shl:
    isExact = isShortShift;
    break;
  case Instruction::LShr:
  case Instruction::AShr:
    isExact = isShortShift && isNatural(left);
    break;
  default:
    isExact = isNatural(left) && isNatural(right);
  }
  if (!isExact)
    return nullptr;
  Value *low = b.CreateBinOp(op.getOpcode(), getLow(left), getLow(right));
  // Without the flag, an address does not step with a short loop.
  if (!isInShortLoop(op) && isa<OverflowingBinaryOperator>(low) &&
      isa<Instruction>(low) && fits(&op) && fits(left) && fits(right))
    cast<Instruction>(low)->setHasNoSignedWrap();
  return low;
}

Value *Narrower::narrow(Instruction &op) {
  if (auto *arithmetic = dyn_cast<BinaryOperator>(&op))
    return narrowArithmetic(*arithmetic);
  if (isa<SExtInst, ZExtInst>(op))
    return b.CreateIntCast(op.getOperand(0), b.getInt32Ty(), isa<SExtInst>(op));
  if (auto *select = dyn_cast<SelectInst>(&op))
    return b.CreateSelect(select->getCondition(),
                          getLow(select->getTrueValue()),
                          getLow(select->getFalseValue()));
  // Extending keeps the order of numbers, signed or not.
  if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&op);
      extreme && all_of(extreme->args(), [&](Value *x) { return fits(x); }))
    return b.CreateBinaryIntrinsic(extreme->getIntrinsicID(),
                                   getLow(extreme->getLHS()),
                                   getLow(extreme->getRHS()));
  if (auto *phi = dyn_cast<PHINode>(&op); phi && fits(phi))
    return b.CreatePHI(b.getInt32Ty(), phi->getNumIncomingValues());
  return nullptr;
}

/// An access lies within its array, so the low half of its offset is all of it,
/// however large the terms may be. Returns null if it is left as it is.
Value *Narrower::narrowAddress(Instruction &access, Value *address) {
  // The code generator gives an address that steps with a loop a 64-bit counter
  // of its own. That pays if many accesses share it.
  bool steps = steppingAddresses.contains(address);
  if (steps && !isInShortLoop(access))
    return nullptr;
  SmallMapVector<Value *, APInt, 4> terms;
  APInt constant(64, 0);
  const DataLayout &layout = kernel.getDataLayout();
  while (auto *step = dyn_cast<GetElementPtrInst>(address)) {
    if (layout.getIndexTypeSizeInBits(step->getType()) != 64 ||
        !step->collectOffset(layout, 64, terms, constant))
      return nullptr;
    address = step->getPointerOperand();
  }
  if (!(isa<Argument>(address) || (steps && isa<GlobalVariable>(address))) ||
      terms.empty() || constant.abs().ugt(INT32_MAX - limits.arrayBytes))
    return nullptr;
  unsigned shift = 4;
  for (auto &[term, scale] : terms)
    shift = std::min(shift, scale.countr_zero());
  Value *index = b.getInt32(0);
  for (auto &[term, scale] : terms)
    index =
        b.CreateAdd(index, b.CreateMul(getLow(term),
                                       b.getInt(scale.ashr(shift).trunc(32))));
  Type *unit = ArrayType::get(b.getInt8Ty(), 1 << shift);
  return b.CreatePtrAdd(
      b.CreateGEP(unit, address, b.CreateSExt(index, b.getInt64Ty())),
      b.getInt(constant));
}

Value *Narrower::narrowComparison(ICmpInst &op) {
  Value *left = op.getOperand(0), *right = op.getOperand(1);
  if (!isWide(left) || !fits(left) || !fits(right))
    return nullptr;
  // A loop asks whether `i < end - step`, lest `i + step` overflow. Here that
  // cannot, and asking it instead lets the old `i` go.
  auto *counter = dyn_cast<PHINode>(left);
  Value *next = nullptr, *end = nullptr;
  const APInt *step = nullptr, *back = nullptr;
  if (counter && op.isSigned() &&
      counter->getBasicBlockIndex(op.getParent()) >= 0)
    next = counter->getIncomingValueForBlock(op.getParent());
  if (next && lows.contains(next) &&
      match(next, m_Add(m_Specific(left), m_APInt(step))) &&
      match(right, m_Add(m_Value(end), m_APInt(back))) && *step == -*back &&
      fits(next) && fits(end))
    return b.CreateICmp(op.getPredicate(), getLow(next), getLow(end));
  return b.CreateICmp(op.getPredicate(), getLow(left), getLow(right));
}

void Narrower::visit(Instruction &op) {
  b.SetInsertPoint(&op);
  if (isAccess(op)) {
    Use &address = op.getOperandUse(isa<StoreInst>(op) ? 1 : 0);
    if (Value *narrowed = narrowAddress(op, address))
      replacements.emplace_back(&address, narrowed);
    return;
  }
  Value *whole = nullptr;
  if (auto *comparison = dyn_cast<ICmpInst>(&op)) {
    whole = narrowComparison(*comparison);
  } else if (isa<TruncInst>(op) && lows.contains(op.getOperand(0)) &&
             op.getType()->getIntegerBitWidth() <= 32) {
    whole = b.CreateTrunc(getLow(op.getOperand(0)), op.getType());
  } else if (Value *low = isWide(&op) ? narrow(op) : nullptr) {
    lows[&op] = low;
    b.SetInsertPoint(*op.getInsertionPointAfterDef());
    if (!isa<CastInst>(op) && fits(&op))
      whole = b.CreateSExt(low, op.getType());
  }
  if (whole)
    for (Use &use : op.uses())
      replacements.emplace_back(&use, whole);
}

void Narrower::run() {
  for (Instruction *op : ops)
    visit(*op);
  for (Instruction *op : ops) {
    auto *phi = dyn_cast<PHINode>(op);
    auto *low = phi ? cast_if_present<PHINode>(lows.lookup(phi)) : nullptr;
    if (!low)
      continue;
    for (auto [input, block] :
         zip_equal(phi->incoming_values(), phi->blocks())) {
      b.SetInsertPoint(block->getTerminator());
      // Two edges from one block must bring the same value.
      int earlier = low->getBasicBlockIndex(block);
      low->addIncoming(
          earlier < 0 ? getLow(input) : low->getIncomingValue(earlier), block);
    }
  }
  for (auto [use, value] : replacements)
    use->set(value);
}

/// Roughly, in a GPU's instructions.
static double estimateCost(Instruction &op) {
  if (isa<PHINode, TruncInst, SExtInst, ZExtInst>(op))
    return 0;
  if (auto *address = dyn_cast<GetElementPtrInst>(&op)) {
    if (address->hasAllConstantIndices())
      return 0;
    return match(address->getOperand(1), m_ZExtOrSExt(m_Value())) ? 1 : 2;
  }
  double halves =
      isa<BinaryOperator, ICmpInst, SelectInst, MinMaxIntrinsic>(op) &&
              isWide(op.getOperand(1))
          ? 2
          : 1;
  if (op.isIntDivRem())
    return 20 * halves * halves;
  return op.getOpcode() == Instruction::Mul || isa<MinMaxIntrinsic>(op)
             ? halves * halves
             : halves;
}

static double estimateCost(Function &kernel) {
  constexpr double kTrips = 8;
  LoopInfo loops{DominatorTree(kernel)};
  double cost = 0;
  for (Instruction &op : instructions(kernel))
    cost +=
        estimateCost(op) * std::pow(kTrips, loops.getLoopDepth(op.getParent()));
  return cost;
}

std::optional<SmallVector<int64_t>> kin::addNarrowKernel(Function &kernel,
                                                         const Twine &name,
                                                         NarrowLimits limits,
                                                         PassBuilder &builder) {
  ValueToValueMapTy mapping;
  Function &copy = *CloneFunction(&kernel, mapping);
  copy.setName(name);
  SmallVector<int64_t> bounds = assumeLimits(copy, limits);
  {
    Analyses analyses(*copy.getParent(), builder, /*isFreestanding=*/true);
    auto run = [&](StringRef names) {
      FunctionPassManager passes;
      cantFail(builder.parsePassPipeline(passes, names));
      passes.run(copy, analyses.functions);
    };
    run("instsimplify,correlated-propagation");
    Narrower(copy, analyses.functions, limits).run();
    analyses.functions.invalidate(copy, PreservedAnalyses::none());
    run("early-cse,adce,loop-mssa(licm),early-cse");
  }
  // From these, the code generator would prove the flags that were left out.
  for (Argument &parameter : copy.args())
    parameter.removeAttr(Attribute::Range);
  if (copy.getName() == name.str() &&
      estimateCost(copy) <= kWorthwhileShare * estimateCost(kernel))
    return bounds;
  copy.eraseFromParent();
  return std::nullopt;
}
