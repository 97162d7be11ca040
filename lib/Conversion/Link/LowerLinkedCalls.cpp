//===- LowerLinkedCalls.cpp - The pass kin-lower-linked-calls -------------===//

#include "kin/Conversion/Passes.h"

#include "Codegen/LoweringPass.h"
#include "Conversion/Link/CFunction.h"
#include "Dialect/Link.h"

namespace mlir::kin {
#define GEN_PASS_DEF_LOWERLINKEDCALLSPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// A function with the declaration's own type that calls `callee`, since an
/// indirect call does not know which convention its target has.
static func::FuncOp createThunk(func::FuncOp declaration, CFunction &callee,
                                const HardwareNode &node) {
  auto thunk = func::FuncOp::create(declaration.getLoc(),
                                    (declaration.getName() + ".thunk").str(),
                                    declaration.getFunctionType());
  thunk.setPrivate();
  markLowered(thunk, node);
  Block *body = thunk.addEntryBlock();
  Emitter b(thunk.getLoc(), body, body->end());
  func::ReturnOp::create(b, callee.emitCall(b, body->getArguments()));
  return thunk;
}

static LogicalResult lowerDeclaration(func::FuncOp declaration,
                                      ArrayRef<Operation *> users,
                                      SymbolTable &symbols,
                                      const ModuleHardware &hardware) {
  auto getCaller = [](Operation *user) -> Operation * {
    return user->getParentOfType<FunctionOpInterface>();
  };
  for (Operation *user : users) {
    if (!isa<func::CallOp, func::ConstantOp>(user) || !getCaller(user))
      return emitError(user->getLoc(), "'")
             << user->getName() << "' cannot use the linked function @"
             << declaration.getName() << "; call it from a function";
    if (failed(verifyCSignature(declaration, hardware.getCPU(getCaller(user)))))
      return failure();
  }

  CFunction callee(
      declaration,
      llvm::Triple(hardware.getCPU(getCaller(users.front())).getTriple()));
  // LLVM must not take it for the C library's function of that name.
  callee.getOp().setPassthroughAttr(
      Builder(declaration).getStrArrayAttr({"nobuiltin"}));
  DenseMap<const HardwareNode *, func::FuncOp> thunks;
  for (Operation *user : users) {
    if (auto call = dyn_cast<func::CallOp>(user)) {
      Emitter b(call);
      call.replaceAllUsesWith(callee.emitCall(b, call.getOperands()));
      call.erase();
      continue;
    }
    const HardwareNode &cpu = hardware.getCPU(getCaller(user));
    func::FuncOp &thunk = thunks[&cpu];
    if (!thunk)
      symbols.insert(thunk = createThunk(declaration, callee, cpu),
                     declaration->getIterator());
    cast<func::ConstantOp>(user).setValue(thunk.getName());
  }
  Block::iterator place = std::next(declaration->getIterator());
  symbols.erase(declaration);
  symbols.insert(callee.getOp(), place);
  return success();
}

namespace {
struct LowerLinkedCallsPass
    : kin::impl::LowerLinkedCallsPassBase<LowerLinkedCallsPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    SmallVector<Operation *> declarations = getLinkedDeclarations(module);
    if (declarations.empty())
      return success();
    SymbolTableCollection tables;
    SymbolUserMap userMap(tables, module);
    SymbolTable &symbols = tables.getSymbolTable(module);
    for (Operation *declaration : declarations) {
      ArrayRef<Operation *> users = userMap.getUsers(declaration);
      auto function = dyn_cast<func::FuncOp>(declaration);
      // If only devices call it, the host needs none of its files.
      if (users.empty())
        symbols.erase(declaration);
      else if (function &&
               failed(lowerDeclaration(function, users, symbols, hardware)))
        return failure();
    }
    return success();
  }
};
} // namespace
