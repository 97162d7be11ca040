kin.target card extends gpu {driver = "libcard.so"}
memref.global "private" constant @weights : memref<4xf32> = dense<1.0>
func.func private @load() {
  %w = memref.get_global @weights : memref<4xf32>
  %d = kin.upload_once "weights" %w : memref<4xf32> to memref<4xf32, #kin.device<spirv>>
  return
}
func.func private @fused(%a: i32, %b: i32) -> i32 attributes {kin.pattern} {
  %p = arith.muli %a, %b : i32
  %s = arith.addi %p, %a : i32
  return %s : i32
}
func.func private @differ(%a: i32, %b: i32) -> i1 {
  %r = arith.cmpi ne, %a, %b : i32
  return %r : i1
}
kin.overload @fused on cpu (%a: i32, %b: i32) -> i32 when @differ {
  kin.return %b : i32
}
kin.function @mode
kin.overload @mode on cpu () -> i32 matching {mode = #kin.any} {
  %mode = kin.attribute "mode" : i32
  kin.return %mode : i32
}
func.func @main() -> (i32, i32) {
  %a = kin.dispatch @mode() {mode = 2} : () -> i32
  %b = kin.dispatch @mode() {mode = 5} : () -> i32
  %p0 = arith.muli %a, %b : i32
  %s0 = arith.addi %p0, %a : i32
  %p1 = arith.muli %a, %a : i32
  %s1 = arith.addi %p1, %a : i32
  return %s0, %s1 : i32, i32
}
