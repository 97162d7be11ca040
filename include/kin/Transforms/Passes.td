//===- Passes.td - Resolve and offload ---------------------*- tablegen -*-===//

#ifndef KIN_TRANSFORMS_PASSES_TD
#define KIN_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

// What calls of overloads are written with: their guards, casts and batches.
def SpellingDialects {
  list<string> dialects = [
    "::mlir::arith::ArithDialect", "::mlir::bufferization::BufferizationDialect",
    "::mlir::func::FuncDialect", "::mlir::kin::KinDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
  ];
}

def LowerTosaPass : Pass<"kin-lower-tosa", "::mlir::ModuleOp"> {
  let summary = "Rewrites TOSA, and arithmetic on tensors, as linalg";
  let description = [{
    It folds nothing, so resolve can offer the new ops to their overloads. An op that
    has not been resolved stays if an overload on `hardware` or `offload` accepts it.
  }];
  let options = [
    Option<"hardware", "hardware", "std::string", [{""}],
           "The hardware of public functions">,
    Option<"offload", "offload", "std::string", [{""}],
           "The hardware that `ops` may move to">,
    ListOption<"ops", "ops", "std::string", "Plain ops that offload may move">,
    ListOption<"libraries", "libraries", "std::string",
               "Files whose overloads are added to the module's">,
  ];
}

def ResolvePass : Pass<"kin-resolve", "::mlir::ModuleOp"> {
  let summary = "Replaces each dispatch with the nearest overload";
  let description = [{
    Takes any module, with any dialect's ops and types, and the modules nested
    in it. Public functions are compiled for `hardware`, and it flows down to
    all that they call.

    Leaves a private function for each instance that is used, and no dispatch,
    overload or type variable. The callee of a map or a reduce is an instance,
    or the op itself. Each function is marked with its hardware, and later runs
    leave its resolved ops alone. A module that Kin does not touch is unchanged.
  }];
  let options = [
    Option<"hardware", "hardware", "std::string", [{""}],
           "The hardware of public functions (default: what an earlier run "
           "recorded, or else cpu)">,
    Option<"keepOverloads", "keep-overloads", "bool", "false",
           "Keep the overloads for a later run">,
    ListOption<"libraries", "libraries", "std::string",
               "Files whose overloads are added to the module's">,
    Option<"explain", "explain", "bool", "false",
           "Say in a remark what each call chose, and why">,
  ];
  let dependentDialects = SpellingDialects.dialects # ["::mlir::complex::ComplexDialect"];
}

def OffloadPass : Pass<"kin-offload", "::mlir::ModuleOp"> {
  let summary = "Moves calls, maps, linalg ops and parallel loops to an accelerator";
  let description = [{
    Runs before `--kin-resolve`, on the code that runs on `host`. A call moves
    when `hardware` would choose an overload that the host cannot see; a map, a
    reduce, a linalg op or a parallel loop moves whenever it can. A site stays, and
    that is no error, unless everything beneath it resolves and can be lowered there.

    Leaves `on hardware` or `kin.hardware` at each site that moved, or a `kin.moves`
    attribute where other hardware or other types share the body.
  }];
  let options = [
    Option<"hardware", "hardware", "std::string", [{"dpu"}],
           "The hardware to move sites to">,
    Option<"host", "host", "std::string", [{""}],
           "The hardware of public functions (default: what resolve recorded, "
           "or else cpu)">,
    Option<"inherited", "inherited", "bool", "false",
           "Also move calls whose overload the host can see too">,
    ListOption<"ops", "ops", "std::string",
               "Plain ops that may move, and the only linalg ops and loops that may">,
    ListOption<"libraries", "libraries", "std::string",
               "Files whose overloads are added to the module's">,
    Option<"explain", "explain", "bool", "false",
           "Say in a remark why each site moved or stayed">,
  ];
  let dependentDialects = SpellingDialects.dialects;
}

#endif // KIN_TRANSFORMS_PASSES_TD
