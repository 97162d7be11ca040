// What LLVM makes of the calls.

// DEFINE: %{optimize} = mlir-translate --mlir-to-llvmir | opt -O2

// RUN: kin-opt %s --kin-to-llvm=hardware=x86_64_v4 | %{optimize} \
// RUN:   | llc -mtriple=x86_64-linux-gnu | FileCheck %s --check-prefix=X86
// RUN: kin-opt %s --kin-to-llvm=hardware=aarch64 | %{optimize} \
// RUN:   | llc -mtriple=aarch64-linux-gnu | FileCheck %s --check-prefix=ARM

// X86-LABEL: whole_registers:
// X86-NOT:     ymm
// X86:         (%rdi), %zmm0
// X86-NEXT:    callq Sleef_finz_log2d8_u10avx512f
// X86-NEXT:    %zmm0, (%
// ARM-LABEL: whole_registers:
// ARM-COUNT-4: bl Sleef_finz_log2d2_u10advsimd
func.func @whole_registers(%p: !llvm.ptr) {
  %x = llvm.load %p : !llvm.ptr -> vector<8xf64>
  %y = math.log2 %x : vector<8xf64>
  llvm.store %y, %p : vector<8xf64>, !llvm.ptr
  return
}

// X86-LABEL: hoisted_and_merged:
// X86:         callq Sleef_finz_log2d2_u10avx2128
// X86-NOT:     callq
// X86:         Loop Header
// X86-NOT:     callq
// X86:         .Lfunc_end
func.func @hoisted_and_merged(%p: !llvm.ptr, %x: f64, %count: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %count step %one {
    %first = math.log2 %x : f64
    llvm.store volatile %first, %p : f64, !llvm.ptr
    %second = math.log2 %x : f64
    llvm.store volatile %second, %p : f64, !llvm.ptr
  }
  return
}
