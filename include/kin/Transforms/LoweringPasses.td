//===- LoweringPasses.td - Transforms after dispatch -------*- tablegen -*-===//

#ifndef KIN_TRANSFORMS_LOWERINGPASSES_TD
#define KIN_TRANSFORMS_LOWERINGPASSES_TD

include "kin/Transforms/PassBase.td"

def AssignHardwarePass : LoweringPass<"kin-assign-hardware"> {
  let summary = "Fixes the hardware of every function before lowering";
  let description = [{
    Expects a resolved module, or one that never used Kin. Marks each function
    that resolve has not, and marks them all `kin.literal`, so that the ops that
    lowering creates are never dispatched. Hardware without a back end is an
    error.
  }];
  let options = [
    Option<"hardware", "hardware", "std::string", "",
           "The hardware of unmarked functions (default: what resolve recorded, else cpu)">,
    Option<"host", "host", "std::string", "",
           "The CPU that runs code for hardware that shares the host's module">,
  ];
  let dependentDialects = ["::mlir::kin::KinDialect"];
}

def OutlineConstantsPass : TensorPass<"kin-outline-constants"> {
  let summary = "Moves large tensor constants into globals";
  let description = [{
    No later fold can then copy one. A `dense_resource` whose data is missing, or has
    the wrong size, is an error.
  }];
}

def FusePass : TensorPass<"kin-fuse"> {
  let summary = "Fuses linalg ops on tensors into their consumers";
  let description = [{
    Expects a resolved module. Inlines the calls that pass tensors and those in the
    bodies of linalg ops, checks the shapes of tensors, and leaves `linalg.generic`s.
  }];
  let options = [
    Option<"explain", "explain", "bool", "false", "Say where each op is fused">,
  ];
}

def FuseArraysPass : CPUPass<"kin-fuse-arrays"> {
  let summary = "Fuses linalg ops on buffers, through their temporaries";
  let description = [{
    Expects `--kin-fuse` to have run. Inlines the array code that has no loop, and makes
    a plain temporary of each counted array that stays within its block. An elementwise
    op that fills a temporary goes into the ops that read it, and into an assignment,
    where a test at run time allows for overlap.
  }];
  let options = [
    Option<"explain", "explain", "bool", "false", "Say where each op is fused">,
  ];
}

def ExpandArraysPass : LoweringPass<"kin-expand-arrays"> {
  let summary = "Rewrites counted arrays and broadcasts as memref and arith";
}

def BufferizePass : TensorPass<"kin-bufferize"> {
  let summary = "Turns tensors into memrefs, and frees them";
  let description = [{
    A tensor argument becomes a dense memref that is never written, and a result a new
    one, which the caller frees. Arrays that end within their function are marked
    `kin.temporary`. The memrefs that the program had already are left alone.
  }];
}

def ExpandToLoopsPass : LoweringPass<"kin-expand-to-loops", ["::mlir::linalg::LinalgDialect"]> {
  let summary = "Rewrites linalg, scf.forall and index as loops and arith";
  let description = [{
    A linalg op on buffers gets checks of its shapes. In serial code on the host it is
    left for `--kin-generate-steps`, unless its body has effects. Any other becomes
    loops, which may hold `affine` ops.
  }];
}

def GenerateStepsPass : CPUPass<"kin-generate-steps"> {
  let summary = "Generates code for the host's linalg ops";
  let description = [{
    Expects the ops that `--kin-expand-to-loops` has left. Chooses the layouts of
    temporaries, computes ops on constants once, and joins neighbouring ops into steps.
    Each step becomes a call of a function, in which `scf.parallel` has the threads and
    `kin_cpu.simd` or a register tile the lanes.
  }];
  let options = [
    Option<"explain", "explain", "bool", "false", "Say what each step holds">,
  ];
}

def ExpandAssignmentsPass : LoweringPass<"kin-expand-assignments"> {
  let summary = "Rewrites the maps that are marked kin.assign as loops";
  let description = [{
    Expects a resolved module. Each such map becomes a `kin.check` of its shapes
    and a call of a function that holds its loop. In serial code on the host,
    that function runs an ordinary `kin.map` if the target is large.
  }];
}

def InsertChecksPass : LoweringPass<"kin-insert-checks"> {
  let summary = "Makes run-time checks explicit";
  let description = [{
    Turns `cf.assert` into `kin.check`, and adds one for each integer division,
    allocation, loop step, copy, cast and launch that can go wrong. It marks functions
    `kin.checked`, and adds those checks only once.
  }];
  let options = [
    Option<"bounds", "bounds", "bool", "false",
           "Also check that accesses and views are in bounds">,
  ];
}

def ExpandIndicesPass : LoweringPass<"kin-expand-indices"> {
  let summary = "Rewrites kin.wrap_index as arithmetic and kin.check";
}

def SimplifyPass : CPUPass<"kin-simplify"> {
  let summary = "Brings loops to plain forms, and removes what ranges decide";
  let description = [{
    Expects checks to have been inserted. It works on the functions that have a
    serial loop or check an index. It inlines the calls in loops, folds, merges
    common subexpressions, unrolls tiny inner loops and moves small arrays to the
    stack. A check, select or branch goes if the ranges of integers decide it.
  }];
  let options = [
    ExplainLoops,
    Option<"devices", "devices", "bool", "false",
           "Work on the functions for devices, and not on the host's">,
  ];
}

def FindParallelLoopsPass : CPUPass<"kin-find-parallel-loops"> {
  let summary = "Tells offload which plain loops have independent iterations";
  let description = [{
    Runs before `--kin-offload`. It marks each `scf.for`, `affine.for` and `kin.prange`
    loop with `kin.independent` or `kin.dependence`, and changes nothing else.
  }];
}

def OutlinePlacedPass : LoweringPass<"kin-outline-placed"> {
  let summary = "Moves each loop that names its hardware into a function";
  let description = [{
    Expects a resolved module. A linalg op is moved too, unless Kin generates its code
    where it stands, so that it can be fused first.
  }];
}

def GenerateDeviceStepsPass
    : LoweringPass<"kin-generate-device-steps",
                   ["::mlir::gpu::GPUDialect", "::mlir::kin::cpu::CPUDialect",
                    "::mlir::linalg::LinalgDialect"]> {
  let summary = "Turns code for a device into steps that the host drives";
  let description = [{
    Expects checks to have been inserted. The host takes over the outer control flow,
    checks and allocations of each function that has parallel work. Linalg ops become
    launches of generated kernels. Each independent loop, and each stretch of serial work,
    becomes a call of a function of its own.
  }];
  let options = [
    Option<"explain", "explain", "bool", "false", "Say what each step holds">,
  ];
}

def VersionLoopsPass : CPUPass<"kin-version-loops"> {
  let summary = "Gives the host's loops a fast copy, behind one test";
  let description = [{
    Expects `--kin-simplify` to have run. The test is of ranges and overlaps. The fast
    copy lacks the checks that the test decides, keeps invariant elements in
    registers, and is marked with whether its iterations are independent. The slow
    copy is the loop as it was.
  }];
}

def ScheduleLoopsPass : CPUPass<"kin-schedule-loops"> {
  let summary = "Chooses the loops of each nest that get lanes and threads";
  let description = [{
    Reads the marks of `--kin-version-loops`. Threads become an `scf.parallel` over
    blocks of iterations, and lanes a `kin_cpu.simd`.
  }];
  let options = [ExplainLoops];
}

def InsertTransfersPass : GPUPass<"kin-insert-transfers"> {
  let summary = "Moves plain arrays to the devices that work on them, and back";
  let description = [{
    Expects a resolved module. Afterwards each array of a launch, a map, a
    reduction or a call for a GPU back end is on its device, and device memory
    is managed by `gpu.alloc`, `gpu.memcpy`, `gpu.dealloc` and `kin.upload_once`.
    A public function
    on such hardware becomes a host function that calls it.
  }];
  let options = [
    Option<"explain", "explain", "bool", "false",
           "Say of each array whether it is copied in and back, and why">,
  ];
}

def SplitKernelsPass : CPUPass<"kin-split-kernels"> {
  let summary = "Splits the host's kernels at their barriers, into loops";
  let description = [{
    Expects a resolved module with its checks inserted. Each launch on the host
    gets a copy of its kernel, with callees inlined. That becomes a
    `kin_cpu.groups` which holds a `kin_cpu.simd` for each part between
    collectives, or one `scf.parallel` if it has no use for groups. No kernel,
    work item or `#gpu.address_space` is left in the host's code.
  }];
  let options = [CheckBarriers];
}

def VectorizePass : CPUPass<"kin-vectorize"> {
  let summary = "Puts `kin_cpu.simd` and `kin_cpu.reduce` on vector lanes";
  let description = [{
    Each becomes `scf` loops over vectors that suit its CPU, or over scalars if
    lanes cannot run its body or would be slower. It inlines nothing, so a call
    keeps a loop scalar.
  }];
  let options = [ExplainVectorization];
}

#endif // KIN_TRANSFORMS_LOWERINGPASSES_TD
