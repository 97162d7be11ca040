//===- CPUOps.td - Threads and vector lanes ----------------*- tablegen -*-===//

#ifndef KIN_DIALECT_CPU_CPUOPS_TD
#define KIN_DIALECT_CPU_CPUOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def CPU_Dialect : Dialect {
  let name = "kin_cpu";
  let cppNamespace = "::mlir::kin::cpu";
  let summary = "Work for a CPU's threads and vector lanes";
  let description = [{
    These ops carry work between `--kin-split-kernels`, `--kin-outline-cpu` and
    `--kin-vectorize`. No pipeline leaves one, and they may change in any release.

    `kin_cpu.hardware = #kin.hardware<H>` on a parallel op says that its work is
    compiled for `H`, and not for the hardware of its function.

    `--kin-version-loops` leaves its findings on an `scf.for`. With
    `kin_cpu.independent`, no iteration touches what another writes. With
    `kin_cpu.privatizable`, that holds but for the arrays whose stores are marked
    `kin_cpu.private`, of which each thread could have a copy. Otherwise the
    location `kin_cpu.dependence` says what they share.

    `--kin-schedule-loops` leaves its choices on an `scf.parallel`.
    `kin_cpu.lanes = N` is the width of its vectors, where 1 is scalar code.
    `kin_cpu.blocks` says that each iteration is a block of another loop's, which is
    worth a thread, and whose number is no part of an error.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kHardwareAttrName = "kin_cpu.hardware";
    static constexpr ::llvm::StringLiteral kIndependentAttrName = "kin_cpu.independent";
    static constexpr ::llvm::StringLiteral kPrivatizableAttrName = "kin_cpu.privatizable";
    static constexpr ::llvm::StringLiteral kPrivateAttrName = "kin_cpu.private";
    static constexpr ::llvm::StringLiteral kDependenceAttrName = "kin_cpu.dependence";
    static constexpr ::llvm::StringLiteral kLanesAttrName = "kin_cpu.lanes";
    static constexpr ::llvm::StringLiteral kBlocksAttrName = "kin_cpu.blocks";
  }];
}

class CPU_RegionOp<string mnemonic, list<Trait> traits = []>
    : Op<CPU_Dialect, mnemonic,
         traits # [AutomaticAllocationScope, SingleBlockImplicitTerminator<"YieldOp">]> {
  let hasRegionVerifier = 1;
}

def CPU_GroupsOp : CPU_RegionOp<"groups", [SameVariadicOperandSize]> {
  let summary = "Shares the work groups of a launch among threads";
  let description = [{
    There are `counts` groups of `local` work items in each dimension, numbered
    in row-major order. A thread runs the body for a range of those numbers, at
    least `grain` of them if it can. The third argument is where to store the
    number of a work item before it fails; `may_fail` says that one can.

    ```mlir
    func.func @groups(%n: index, %size: index, %grain: index) {
      kin_cpu.groups counts(%n) local(%size) grain(%grain) {
      ^bb0(%begin: index, %end: index, %failed_item: !llvm.ptr):
      }
      return
    }
    ```
  }];
  let arguments = (ins Variadic<Index>:$counts, Variadic<Index>:$local, Index:$grain,
                       UnitAttr:$may_fail);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `counts` `(` $counts `)` `local` `(` $local `)` `grain` `(` $grain `)`
    (`may_fail` $may_fail^)? $region attr-dict
  }];
}

def CPU_SimdOp : CPU_RegionOp<"simd", [RecursiveMemoryEffects]> {
  let summary = "Runs independent iterations on one thread's vector lanes";
  let description = [{
    The body runs for each position below `ends`. The last dimension starts at
    `begin`, and the others at 0. If iterations fail, `on_failure` is run with
    the position of the first, before its error is raised. It may also run for
    earlier iterations.

    `expected_trips` is about how long the last dimension is, if that is short.
    `work_items` marks a loop over the items of a group. `lanes` is the width of
    its vectors, if that has been chosen and explained already. With `whole_vectors`,
    the trips are a multiple of it.

    ```mlir
    func.func @clear(%x: memref<?xf32>, %begin: index, %end: index, %zero: f32) {
      kin_cpu.simd from %begin to(%end) {
      ^bb0(%i: index):
        memref.store %zero, %x[%i] : memref<?xf32>
      } on_failure {
      ^bb0(%i: index):
      }
      return
    }
    ```
  }];
  let arguments = (ins Index:$begin, Variadic<Index>:$ends,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$expected_trips,
                       UnitAttr:$work_items,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntPositive, IntMaxValue<64>, IntPowerOf2]>>:$lanes,
                       UnitAttr:$whole_vectors);
  let builders = [OpBuilder<(ins "Value":$begin, "ValueRange":$ends), [{
    $_state.addOperands(begin);
    $_state.addOperands(ends);
    $_state.addRegion();
    $_state.addRegion();
  }]>];
  let regions = (region SizedRegion<1>:$region, SizedRegion<1>:$on_failure);
  let assemblyFormat = [{
    `from` $begin `to` `` `(` $ends `)` $region `on_failure` $on_failure attr-dict
  }];
}

class CPU_IsElement<string name>
    : TypesMatchWith<"'" # name # "' has the type of an element", "elements", name,
                     "::llvm::cast<::mlir::MemRefType>($_self).getElementType()">;

def CPU_ReduceOp : CPU_RegionOp<"reduce", [CPU_IsElement<"seed">, CPU_IsElement<"result">]> {
  let summary = "Combines contiguous elements on one thread's vector lanes";
  let description = [{
    The body combines two elements, and is associative. How the elements are
    grouped depends only on their number and type, and they are reordered only
    if the op is `commutative`. `seed` comes first if `is_seeded` is true;
    otherwise there must be an element. `on_failure` is as for `kin_cpu.simd`.

    ```mlir
    func.func @sum(%x: memref<?xf32>, %seed: f32, %is_seeded: i1) -> f32 {
      %sum = kin_cpu.reduce commutative %x, %seed if %is_seeded : memref<?xf32> {
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        kin_cpu.yield %c : f32
      } on_failure {
      ^bb0(%i: index):
      }
      return %sum : f32
    }
    ```
  }];
  let arguments = (ins MemRefRankOf<[AnyType], [1]>:$elements, AnyType:$seed,
                       I1:$is_seeded, UnitAttr:$commutative);
  let results = (outs AnyType:$result);
  let regions = (region SizedRegion<1>:$region, SizedRegion<1>:$on_failure);
  let assemblyFormat = [{
    (`commutative` $commutative^)? $elements `,` $seed `if` $is_seeded `:` type($elements)
    $region `on_failure` $on_failure attr-dict
  }];
}

def CPU_YieldOp : Op<CPU_Dialect, "yield", [
    Pure, Terminator, ParentOneOf<["GroupsOp", "SimdOp", "ReduceOp"]>]> {
  let summary = "Ends a region; it is left out of the text if it has no operand";
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{}]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif // KIN_DIALECT_CPU_CPUOPS_TD
