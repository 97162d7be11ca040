//===- InsertTimers.cpp - The pass kin-insert-timers ----------------------===//

#include "kin/Conversion/Passes.h"

#include "Codegen/LoweringPass.h"
#include "Codegen/ParallelLoops.h"
#include "Codegen/RuntimeSymbols.h"
#include "kin/Dialect/CPU/CPU.h"

namespace mlir::kin {
#define GEN_PASS_DEF_INSERTTIMERSPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// Empty if `op` is not timed as a whole.
static std::string getStepName(Operation *op) {
  if (auto name = op->getAttrOfType<StringAttr>(KinDialect::kStepAttrName))
    return name.str();
  // An overload of a linalg op is such a call.
  if (auto call = dyn_cast<func::CallOp>(op);
      call && (call.getNoInline() || call.getCallee().starts_with("linalg_")))
    return ("call of @" + call.getCallee()).str();
  return TypeSwitch<Operation *, std::string>(op)
      .Case([](MapOp) { return "map"; })
      .Case([](ReduceOp) { return "reduction"; })
      .Case([](cpu::GroupsOp) { return "kernel"; })
      .Case([](scf::ParallelOp) { return "parallel loop"; })
      .Default(std::string());
}

namespace {
struct InsertTimersPass : kin::impl::InsertTimersPassBase<InsertTimersPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    RuntimeSymbols symbols(module);
    SetVector<Operation *> timed =
        findCallees(symbols.getTable(),
                    [](Operation *op) { return !getStepName(op).empty(); });
    for (FunctionOpInterface function : getHostFunctions(module, hardware)) {
      if (timed.contains(function))
        continue;
      function->walk<WalkOrder::PreOrder>([&](Operation *op) {
        std::string name = getStepName(op);
        if (name.empty())
          return WalkResult::advance();
        Emitter b(op);
        symbols.time(b, name, [&] { b.setInsertionPointAfter(op); });
        return WalkResult::skip();
      });
    }
    return success();
  }
};
} // namespace
