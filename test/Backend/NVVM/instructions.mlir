// The GPU dialect becomes the instructions that it stands for.
// RUN: kin-compile %s -o %t.ptx && FileCheck %s < %t.ptx
// RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin

!shared = memref<?xf32, #gpu.address_space<workgroup>>

// CHECK: .target sm_90
// CHECK-DAG: .global .align 16 .b8 table[16]
// CHECK-DAG: .extern .shared .align 16 .b8 {{.*}}[];
gpu.module @code attributes {kin.hardware = #kin.hardware<sm_90>} {
  memref.global "private" constant @table : memref<4xf32> = dense<[1.0, 2.0, 3.0, 5.0]>

  // CHECK-LABEL: .entry rounds_each_step(
  // CHECK-NOT: fma
  // CHECK: mul.rn.f32
  // CHECK: add.rn.f32
  // CHECK: div.rn.f32
  // CHECK: sqrt.rn.f32
  gpu.func @rounds_each_step(%a: memref<f32>, %x: f32, %y: f32) kernel {
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %0, %y : f32
    %2 = arith.divf %1, %x : f32
    %3 = math.sqrt %2 : f32
    memref.store %3, %a[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: .entry contracts_if_allowed(
  // CHECK: fma.rn.f32
  gpu.func @contracts_if_allowed(%a: memref<f32>, %x: f32, %y: f32) kernel {
    %0 = arith.mulf %x, %y fastmath<contract> : f32
    %1 = arith.addf %0, %y fastmath<contract> : f32
    memref.store %1, %a[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: .entry updates(
  // CHECK: atom.global.add.u32
  // CHECK: atom.acquire.cta.global.max.s32
  // CHECK: fence.sc.sys; atom.acq_rel.sys.global.add.f32
  // CHECK: atom.relaxed.sys.global.exch.b32
  // CHECK: atom.global.min.u64
  // CHECK: ld.relaxed.gpu.global.b32
  // CHECK: atom.release.gpu.global.cas.b32
  // CHECK: bra
  gpu.func @updates(%i: memref<i32>, %f: memref<f32>, %l: memref<i64>, %n: i32, %x: f32, %m: i64) kernel {
    %0 = memref.atomic_rmw addi %n, %i[] : (i32, memref<i32>) -> i32
    %1 = memref.atomic_rmw maxs %0, %i[] {kin.order = "acquire", kin.scope = "group"} : (i32, memref<i32>) -> i32
    %2 = memref.atomic_rmw addf %x, %f[] {kin.order = "seq_cst", kin.scope = "system"} : (f32, memref<f32>) -> f32
    %3 = memref.atomic_rmw assign %2, %f[] {kin.scope = "system"} : (f32, memref<f32>) -> f32
    %4 = memref.atomic_rmw minu %m, %l[] : (i64, memref<i64>) -> i64
    %5 = memref.atomic_rmw mulf %3, %f[] {kin.order = "release"} : (f32, memref<f32>) -> f32
    gpu.return
  }

  // An atomic load stays though nothing uses it, and a swap has no loop.
  // CHECK-LABEL: .entry orders(
  // CHECK: ld.acquire.gpu.global.b32
  // CHECK: st.release.sys.global.b32
  // CHECK: fence.acq_rel.cta
  // CHECK: atom.acq_rel.gpu.global.cas.b32
  // CHECK-NOT: bra
  // CHECK: fence.sc.gpu
  gpu.func @orders(%f: memref<f32>, %x: f32, %y: f32) kernel {
    %0 = memref.load %f[] {kin.order = "acquire"} : memref<f32>
    memref.store %x, %f[] {kin.order = "release", kin.scope = "system"} : memref<f32>
    llvm.fence syncscope("workgroup") acq_rel
    %expected = arith.bitcast %x : f32 to i32
    %1 = memref.generic_atomic_rmw %f[] : memref<f32> {
    ^bb0(%current: f32):
      %bits = arith.bitcast %current : f32 to i32
      %same = arith.cmpi eq, %bits, %expected : i32
      %next = arith.select %same, %y, %current : f32
      memref.atomic_yield %next : f32
    } {kin.order = "acq_rel"}
    llvm.fence syncscope("device") seq_cst
    gpu.return
  }

  // CHECK-LABEL: .entry shuffles(
  // CHECK-COUNT-2: shfl.sync.bfly.b32
  gpu.func @shuffles(%a: memref<f64>, %x: f64) kernel {
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %y, %valid = gpu.shuffle xor %x, %one, %width : f64
    memref.store %y, %a[] : memref<f64>
    gpu.return
  }

  func.func private @copy(%from: memref<?xf32>, %to: memref<?xf32>, %i: index, %j: index) {
    %x = memref.load %from[%i] : memref<?xf32>
    memref.store %x, %to[%j] : memref<?xf32>
    return
  }

  // One device function serves every kind of memory, each access names its own,
  // and the private array is registers.
  // CHECK-LABEL: .entry spaces(
  // CHECK-NOT: .local
  // CHECK: ld.global
  // CHECK: st.shared
  // CHECK: bar.sync
  // CHECK: ld.shared
  // CHECK: st.shared
  // CHECK: bar.sync
  // CHECK: ld.shared
  // CHECK-NOT: .local
  // CHECK: st.global
  gpu.func @spaces(%a: memref<?xf32>, %n: index)
      workgroup(%fixed: memref<64xf32, #gpu.address_space<workgroup>>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.thread_id x
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %view = memref.view %bytes[%c0][%n] : memref<?xi8, #gpu.address_space<workgroup>> to !shared
    %sized = memref.memory_space_cast %view : !shared to memref<?xf32>
    %cast = memref.cast %fixed : memref<64xf32, #gpu.address_space<workgroup>> to !shared
    %tile = memref.memory_space_cast %cast : !shared to memref<?xf32>
    %table = memref.get_global @table : memref<4xf32>
    %constants = memref.cast %table : memref<4xf32> to memref<?xf32>
    scf.for %k = %c0 to %n step %c1 {
      %own = memref.alloca() : memref<2xf32>
      %private = memref.cast %own : memref<2xf32> to memref<?xf32>
      func.call @copy(%constants, %tile, %k, %i) : (memref<?xf32>, memref<?xf32>, index, index) -> ()
      gpu.barrier
      func.call @copy(%tile, %sized, %k, %i) : (memref<?xf32>, memref<?xf32>, index, index) -> ()
      gpu.barrier
      func.call @copy(%sized, %private, %k, %c1) : (memref<?xf32>, memref<?xf32>, index, index) -> ()
      func.call @copy(%private, %a, %c1, %i) : (memref<?xf32>, memref<?xf32>, index, index) -> ()
    }
    gpu.return
  }

  // A complex number moves at once if its array is aligned for that.
  // CHECK-LABEL: .entry pairs(
  // CHECK-DAG: and.b64 {{.*}}, 15;
  // CHECK-DAG: ld.global.v2.b64
  // CHECK-DAG: st.global.v2.b64
  // CHECK-DAG: ld.global.b64
  // CHECK-DAG: st.global.b64
  gpu.func @pairs(%a: memref<?xcomplex<f64>>, %i: index, %j: index) kernel {
    %x = memref.load %a[%i] : memref<?xcomplex<f64>>
    memref.store %x, %a[%j] : memref<?xcomplex<f64>>
    gpu.return
  }

  func.func private @choose(%flag: i1, %key: index) -> (i32, i32) {
    %first = scf.if %flag -> i32 {
      gpu.barrier
      %yes = arith.constant 1111 : i32
      scf.yield %yes : i32
    } else {
      %no = arith.constant 2222 : i32
      scf.yield %no : i32
    }
    %second = scf.index_switch %key -> i32
    case 5 {
      %five = arith.constant 3333 : i32
      scf.yield %five : i32
    }
    default {
      %other = arith.constant 2222 : i32
      scf.yield %other : i32
    }
    return %first, %second : i32, i32
  }

  // Each branch goes the right way.
  // CHECK-LABEL: .entry branches(
  // CHECK: -2222
  gpu.func @branches(%a: memref<i32>) kernel {
    %true = arith.constant true
    %five = arith.constant 5 : index
    %x, %y = func.call @choose(%true, %five) : (i1, index) -> (i32, i32)
    %difference = arith.subi %x, %y : i32
    memref.store %difference, %a[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: .entry vectors(
  gpu.func @vectors(%a: memref<?x?xf32>, %b: memref<?xf32, strided<[?], offset: ?>>, %i: index) kernel {
    %zero = arith.constant 0.0 : f32
    %zeros = arith.constant dense<0.0> : vector<2xf32>
    %m = vector.transfer_read %a[%i, %i], %zero : memref<?x?xf32>, vector<2x4xf32>
    %rows = vector.multi_reduction <add>, %m, %zeros [1] : vector<2x4xf32> to vector<2xf32>
    %sum = vector.reduction <maxnumf>, %rows : vector<2xf32> into f32
    %row = memref.subview %a[%i, 0] [1, %i] [1, 1] : memref<?x?xf32> to memref<?xf32, strided<[1], offset: ?>>
    memref.copy %b, %row : memref<?xf32, strided<[?], offset: ?>> to memref<?xf32, strided<[1], offset: ?>>
    memref.store %sum, %b[%i] : memref<?xf32, strided<[?], offset: ?>>
    gpu.return
  }

  // CHECK-LABEL: .entry $31st$2ename$3cf32$3e(
  gpu.func @"1st.name<f32>"() kernel {
    gpu.return
  }
}
