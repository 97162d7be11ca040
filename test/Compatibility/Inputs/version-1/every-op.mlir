// Every op, type and attribute of version 1, with each optional part.

!T = !kin.var<T>
!item = !kin.nd_item<1>
!scratch = memref<?xi32, #gpu.address_space<workgroup>>
!on_dpu = memref<4xi32, #kin.device<dpu, 1>>
!fft = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "c2c", direction = "forward", execution = "thread"}>

kin.target npu extends dpu {atomics64 = false, backend = "host", chip = "n1", f16 = false, f64 = false, own_memory = false}

kin.function @twice
kin.overload @twice on generic (%x: !T) -> !T where T: integer {
  %two = kin.constant 2 : !T
  %r = kin.dispatch "arith.muli"(%x, %two) : (!T, !T) -> !T
  kin.return %r : !T
}
kin.overload @twice on npu (%x: !T) -> !T where T: [i32, i64] priority 3 {
  %once = kin.dispatch next @twice(%x) : (!T) -> !T
  %r = kin.dispatch next @twice(%once) : (!T) -> !T
  kin.return %r : !T
}
kin.overload @twice on generic (%z: !T) -> !kin.real<T> where T: complex {
  %r = kin.dispatch "complex.re"(%z) : (!T) -> !kin.real<T>
  kin.return %r : !kin.real<T>
}
kin.intrinsic "arith.cmpi" on npu (%a: i32, %b: i32) -> i1 matching {predicate = 2} {
  %r = arith.cmpi sgt, %a, %b : i32
  kin.return %r : i1
}
func.func private @vendor(f32) -> f32 attributes {kin.link = ["vendor.ltoir"]}
kin.overload @twice on cuda (%x: f32) -> f32 = @vendor

kin.kernel private @gather(%item: !item, %a: memref<?x!T>, %count: memref<i32>) where T: integer {
  %c0 = arith.constant 0 : index
  %global = kin.id global %item[0] : !item
  %local = kin.id local %item[0] : !item
  %size = kin.range local %item[0] : !item
  %scratch = kin.group_memory(%size) : !scratch
  %int = arith.index_cast %global : index to i32
  memref.store %int, %scratch[%local] : !scratch
  kin.barrier %item scope(device) : !item
  %first = memref.load %scratch[%c0] : !scratch
  %old = kin.atomic_rmw add %first, %count[] order(acq_rel) scope(system) : memref<i32>
  kin.fence order(release) scope(group)
  %x = memref.load %a[%global] : memref<?x!T>
  %before = kin.group_scan exclusive add %x in %item : !T, !item
  %top = kin.group_reduce max %before in %item : !T, !item
  %all = kin.group_broadcast %top from %item[%c0] : !T, !item
  memref.store %all, %a[%global] : memref<?x!T>
  kin.return
}
kin.specialize @gather on cpu : (memref<?xi32>, memref<i32>)

kin.kernel @nothing(%item: !kin.item<2>) { kin.return }

func.func private @unused() attributes {kin.hardware = #kin.hardware<cpu>, kin.literal} {
  %record = kin.failure_record [#kin.failure<range, "{0} is too large", loc("f.py":3:5)>]
      : memref<32xi64, #kin.device<spirv>>
  return
}

func.func @main() -> (i32, i1, memref<4xi32>, i32, i32, i32, index) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %twelve = kin.dispatch @twice(%three) {kin.moves = [#kin.move<cpu to npu>]} : (i32) -> i32
  %flipped = kin.dispatch "arith.cmpi"(%twelve, %three) on npu {predicate = 2} : (i32, i32) -> i1
  kin.check assertion %flipped, "{0} is not above {1}"(%twelve, %three : i32, i32)

  %a = memref.alloc() : memref<4xi32>
  %d = memref.alloc() : !on_dpu
  kin.map @twice ins(%three : i32) outs(%d : !on_dpu) on npu
  memref.copy %d, %a : !on_dpu to memref<4xi32>
  memref.dealloc %d : !on_dpu

  %count = memref.alloca() : memref<i32>
  kin.atomic_store %zero, %count[] order(release) : memref<i32>
  kin.launch @gather range(%c4) local(%c2) args(%a, %count : memref<4xi32>, memref<i32>)
  kin.launch @nothing range(%c2, %c4) args() on dpu
  %counted = kin.atomic_load %count[] order(acquire) : memref<i32>
  %swapped = kin.atomic_cas %counted, %three, %count[] : memref<i32>
  %sum = kin.reduce "arith.addi" ins(%a : memref<4xi32>) init(%three : i32) on dpu

  %fft = kin.descriptor : !fft
  %size = kin.query %fft["size"] on cpu : !fft -> index
  return %twelve, %flipped, %a, %counted, %swapped, %sum, %size : i32, i1, memref<4xi32>, i32, i32, i32, index
}
