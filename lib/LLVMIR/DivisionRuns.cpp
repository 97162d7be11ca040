//===- DivisionRuns.cpp - Keeps LLVM linear in divisions ------------------===//
//
// Each division's checks are facts about its operands, all of which LLVM reads
// again at every later use, and its SLP vectorizer tries every window of their
// sum. So `a // b + a // (b + 1) + ...` with 100 terms is cut into pieces of 16
// divisions, each in a `noinline` function. A call costs little beside those.
//
//===----------------------------------------------------------------------===//

#include "LLVMIR/Modules.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace llvm;

/// A function with no more divisions than this stays whole.
static constexpr int64_t kMaxDivisions = 64;
static constexpr int64_t kDivisionsPerPiece = 16;

using Piece = SmallSetVector<BasicBlock *, 32>;

/// Python's `/` of integers divides floats, after checking an integer. A
/// division by a power of two is only a shift.
static bool isDivision(const Instruction &instruction) {
  if (instruction.getOpcode() == Instruction::FDiv)
    return isa<SIToFPInst, UIToFPInst>(instruction.getOperand(1));
  return instruction.isIntDivRem() &&
         !PatternMatch::match(instruction.getOperand(1),
                              PatternMatch::m_Power2());
}

static void splitLongBlocks(Function &function) {
  SmallVector<Instruction *> starts;
  for (BasicBlock &block : function) {
    int64_t count = 0;
    for (Instruction &instruction : block)
      if (isDivision(instruction) && ++count % kDivisionsPerPiece == 0)
        starts.push_back(instruction.getNextNode());
  }
  // From the last, so that each instruction moves once.
  for (Instruction *start : reverse(starts))
    start->getParent()->splitBasicBlock(start);
}

/// The stack frame and the return stay with the function.
static bool canMove(const BasicBlock &block) {
  return !block.isEntryBlock() && !isa<ReturnInst>(block.getTerminator()) &&
         none_of(block, IsaPred<AllocaInst>);
}

/// Adds the blocks that only the piece leads to, which no loop's header is.
/// Returns the number of divisions in the piece.
static int64_t grow(Piece &piece) {
  int64_t count = count_if(*piece.front(), isDivision);
  for (size_t next = 0; next < piece.size(); ++next) {
    for (BasicBlock *block : successors(piece[next])) {
      if (count >= kDivisionsPerPiece)
        return count;
      if (canMove(*block) &&
          all_of(predecessors(block),
                 [&](BasicBlock *from) { return piece.contains(from); }) &&
          piece.insert(block))
        count += count_if(*block, isDivision);
    }
  }
  return count;
}

static SmallVector<Piece, 0> findPieces(Function &function) {
  SmallVector<Piece, 0> pieces;
  DenseSet<BasicBlock *> seen;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    if (seen.contains(block) || !canMove(*block))
      continue;
    Piece piece;
    piece.insert(block);
    int64_t count = grow(piece);
    seen.insert_range(piece);
    if (count >= kDivisionsPerPiece)
      pieces.push_back(std::move(piece));
  }
  return pieces;
}

static void outlinePieces(Function &function) {
  splitLongBlocks(function);
  CodeExtractorAnalysisCache cache(function);
  for (const Piece &piece : findPieces(function)) {
    CodeExtractor extractor(piece.getArrayRef());
    if (Function *outlined = extractor.extractCodeRegion(cache)) {
      outlined->removeFnAttr(Attribute::AlwaysInline);
      outlined->addFnAttr(Attribute::NoInline);
    }
  }
}

PreservedAnalyses kin::CutDivisionRunsPass::run(Module &module,
                                                ModuleAnalysisManager &) {
  SmallVector<Function *> functions;
  for (Function &function : module)
    if (count_if(instructions(function), isDivision) > kMaxDivisions)
      functions.push_back(&function);
  for (Function *function : functions)
    outlinePieces(*function);
  return functions.empty() ? PreservedAnalyses::all()
                           : PreservedAnalyses::none();
}
