//===- Passes.td - Passes that change dialect --------------*- tablegen -*-===//

#ifndef KIN_CONVERSION_PASSES_TD
#define KIN_CONVERSION_PASSES_TD

include "kin/Transforms/PassBase.td"

def MapsToLoopsPass : LoweringPass<"kin-maps-to-loops"> {
  let summary = "Lowers maps, reductions, launches and scf.forall to scf.parallel";
  let description = [{
    Expects a resolved module. Leaves only upstream ops in their place, with
    shapes and overlap checked by `cf.assert`, and calls no runtime. A launch
    becomes a parallel loop over its groups, which holds serial loops over their
    work items. Kin's atomics and fences become LLVM's.
  }];
  let options = [CheckBarriers];
}

def OutlineGPUPass : GPUPass<"kin-outline-gpu"> {
  let summary = "Turns the work for GPU back ends into the GPU dialect";
  let description = [{
    Expects a resolved module with its checks and transfers inserted. Each
    launch, map, reduction and call that host code gives to such hardware
    becomes `gpu.launch_func`, and the code for each node becomes one
    `gpu.module` that holds only upstream ops. No function for that hardware is
    left outside it. docs/internals/gpu.md has the contract with the back ends.
  }];
}

def LowerDeviceCallsPass : LoweringPass<"kin-lower-device-calls"> {
  let summary = "Turns the host's GPU ops into calls of the runtime";
  let description = [{
    Expects each `gpu.module` to have become a `gpu.binary`. Embeds the binaries
    that are launched, and leaves no `#kin.device`.
  }];
  let options = [
    Option<"profile", "profile", "bool", "false",
           "Time each launch and copy, and wait for it">,
  ];
}

def OutlineCPUPass : CPUPass<"kin-outline-cpu"> {
  let summary = "Runs maps, reductions and parallel loops on the pool";
  let description = [{
    Expects a resolved module with its checks inserted and its kernels split.
    Each `kin.map`, `kin.reduce`, `scf.parallel` and `kin_cpu.groups` becomes a
    function and one call of `kin_parallel_for`. What a thread does is left as
    a scalar `kin_cpu.simd` or `kin_cpu.reduce`, with its callees inlined.
  }];
}

def AtomicsToLLVMPass : LoweringPass<"kin-atomics-to-llvm"> {
  let summary = "Lowers the host's `kin.atomic_...` and `kin.fence` to LLVM's";
}

def OutlineParallelPass : Pass<"kin-outline-parallel", "::mlir::ModuleOp"> {
  let summary = "Runs the host's parallel ops on the pool and on vector lanes";
  let description = [{
    Runs `--kin-split-kernels`, `--kin-outline-cpu`, `--kin-vectorize` and
    `--kin-atomics-to-llvm`.
  }];
  let options = [ExplainVectorization, CheckBarriers];
}

def LowerLinkedCallsPass : LoweringPass<"kin-lower-linked-calls"> {
  let summary = "Gives the host's calls of `kin.link` functions the C ABI";
  let description = [{
    Expects a resolved module whose device code has been compiled. Each linked
    declaration that the host uses becomes the `llvm.func` that C's compiler
    would make, and keeps its `kin.link`; the others are erased. A memref is
    passed as the address of its first element. A `func.constant` gets a
    function of the declared type that makes the call.
  }];
}

def InsertPollsPass : LoweringPass<"kin-insert-polls"> {
  let summary = "Lets long loops and recursions on the host be interrupted";
  let description = [{
    Expects no parallel op. Between chunks of work, code asks the runtime whether
    the handler of `kin_set_interrupt_handler` wants the call to end.
  }];
}

def InsertTimersPass : LoweringPass<"kin-insert-timers"> {
  let summary = "Times each step, for kin-run --profile";
  let description = [{
    A step is a call that is marked `kin.step`, a call across hardware, or a parallel op.
    The steps within another are not timed.
  }];
}

def UseArenaPass : LoweringPass<"kin-use-arena"> {
  let summary = "Takes the arrays that are marked kin.temporary from an arena";
}

def ExpandForHostPass : LoweringPass<"kin-expand-for-host"> {
  let summary = "Expands the ops that have no direct form in LLVM";
  let description = [{
    Expects no parallel op. Expands complex arithmetic, strided copies, rounding
    divisions and the higher `vector` ops, and turns atomics into LLVM's.
    Releases the stack at the end of each allocation scope, and aligns arrays to
    a cache line. An op on tensors is an error; run `--kin-bufferize` first.
  }];
}

def MathToSleefPass : LoweringPass<"kin-math-to-sleef"> {
  let summary = "Lowers math functions to SLEEF calls and inline routines";
  let description = [{
    Replaces each `math` op that LLVM would not compile exactly, in the
    functions of the module, with code for the CPU that runs the function. A
    scalar and every lane of a vector get the same bits. Results are within
    1 ULP, or 4 ULP if the op has the `afn` flag.

    Operands are scalars or fixed-size vectors of `f16`, `bf16`, `f32` or
    `f64`; anything else is an error. The pass leaves `arith`, `scf`, `vector`
    and `llvm` ops, and the exact `math` ops that `--convert-to-llvm` lowers.
  }];
}

def HostToLLVMPass : Pass<"kin-host-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Converts the host's code to the LLVM dialect";
  let description = [{
    Expects no structured control flow. Converts each dialect through its
    `ConvertToLLVMPatternInterface`, and reports the first op that is left.
    Failed checks and allocations return to the caller, as `kin-c/Runtime.h`
    describes. Leaves no unrealized cast and nothing of the Kin dialect.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::kin::KinDialect",
    "::mlir::LLVM::LLVMDialect",
  ];
}

def AddLineTablesPass : Pass<"kin-add-line-tables", "::mlir::ModuleOp"> {
  let summary = "Gives the host's LLVM functions line tables";
  let description = [{
    It also keeps LLVM from inlining them, so that each has a symbol of its own.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // KIN_CONVERSION_PASSES_TD
