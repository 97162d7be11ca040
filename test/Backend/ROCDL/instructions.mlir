// The GPU dialect becomes the instructions that it stands for.
// RUN: rm -rf %t && kin-compile %s -o %t.hsaco --dump=%t
// RUN: llvm-objdump -d %t.hsaco | FileCheck %s
// RUN: llvm-readelf --file-header --notes %t.hsaco | FileCheck %s --check-prefix=NOTES
// RUN: FileCheck %s --check-prefix=IR < %t/code.linked.ll
// RUN: cmp %t.hsaco %t/code.hsaco

// ELF's ABI version 3 is version 5 of the code object.
// NOTES: ABI Version: 3
// IR-DAG: @__oclc_ABI_version = {{.*}} i32 500
// IR-DAG: @__oclc_ISA_version = {{.*}} i32 9010
// IR-DAG: @__oclc_finite_only_opt = {{.*}} i8 0
// IR-DAG: syncscope("agent") monotonic
// IR-DAG: fence syncscope("agent") acq_rel

!group = memref<64xf32, #gpu.address_space<workgroup>>

gpu.module @code attributes {kin.hardware = #kin.hardware<gfx90a>} {
  // The grid's size counts groups, and comes from where version 5 keeps it.
  // NOTES:      .value_kind: hidden_block_count_x
  // NOTES:      .max_flat_workgroup_size: 1024
  // NOTES-NEXT: .name: counts_groups
  // CHECK-LABEL: <counts_groups>:
  // CHECK: s_load_dword {{.*}}, 0x18
  gpu.func @counts_groups(%a: memref<index>) kernel {
    %groups = gpu.grid_dim x
    memref.store %groups, %a[] : memref<index>
    gpu.return
  }

  // CHECK-LABEL: <rounds_each_step>:
  // CHECK-NOT: v_fma
  // CHECK: v_mul_f32
  // CHECK: v_add_f32
  // CHECK: v_div_fixup_f32
  gpu.func @rounds_each_step(%a: memref<f32>, %x: f32, %y: f32) kernel {
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %0, %y : f32
    %2 = arith.divf %1, %x : f32
    %3 = math.sin %2 : f32
    memref.store %3, %a[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: <atomics>:
  // CHECK-NOT: cmpswap
  // CHECK: global_atomic_add_f32
  // CHECK-NOT: cmpswap
  // CHECK: global_atomic_add_f64
  // CHECK-NOT: cmpswap
  // CHECK: global_atomic_umin_x2
  // CHECK-NOT: cmpswap
  // CHECK: global_atomic_xor_x2
  gpu.func @atomics(%a: memref<?xf32>, %b: memref<?xf64>, %c: memref<?xi64>,
                    %x: f32, %y: f64, %z: i64) kernel {
    %i = gpu.thread_id x
    %0 = memref.atomic_rmw addf %x, %a[%i] : (f32, memref<?xf32>) -> f32
    %1 = memref.atomic_rmw addf %y, %b[%i] : (f64, memref<?xf64>) -> f64
    llvm.fence syncscope("device") acq_rel
    %2 = memref.atomic_rmw minu %z, %c[%i] : (i64, memref<?xi64>) -> i64
    %3 = memref.atomic_rmw xori %z, %c[%i] : (i64, memref<?xi64>) -> i64
    gpu.return
  }

  // A private array with a computed index is in scratch memory, and group
  // memory is in LDS.
  // NOTES:      .group_segment_fixed_size: 256
  // NOTES:      .name: arrays
  // NOTES-NEXT: .private_segment_fixed_size: {{[1-9]}}
  // CHECK-LABEL: <arrays>:
  // CHECK-DAG: buffer_store_dword
  // CHECK-DAG: ds_write_b32
  // CHECK-DAG: s_barrier
  gpu.func @arrays(%a: memref<?xf32>, %j: index) workgroup(%group: !group) kernel {
    %i = gpu.thread_id x
    %private = memref.alloca() : memref<512xf32>
    %x = memref.load %a[%i] : memref<?xf32>
    memref.store %x, %private[%i] : memref<512xf32>
    %y = memref.load %private[%j] : memref<512xf32>
    memref.store %y, %group[%i] : !group
    gpu.barrier
    %z = memref.load %group[%j] : !group
    memref.store %z, %a[%i] : memref<?xf32>
    gpu.return
  }
}
