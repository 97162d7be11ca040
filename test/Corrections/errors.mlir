// RUN: kin-opt %s --kin-to-llvm --split-input-file --verify-diagnostics

func.func @assign(%x: i32) -> i32 {
  // expected-error @below {{cannot lower a reduction by "assign"}}
  %r = affine.parallel (%i) = (0) to (4) reduce ("assign") -> i32 {
    affine.yield %x : i32
  }
  return %r : i32
}

// -----

func.func @no_bits(%x: i32) -> i32 {
  // expected-error @below {{cannot lower an integer of 0 bits}}
  %none = arith.trunci %x : i32 to i0
  %r = arith.extui %none : i0 to i32
  return %r : i32
}

// -----

func.func @padded_rows(%a: memref<2x3xf32>) -> memref<2xvector<3xf32>> {
  // expected-error @below {{whose elements lie differently; use a vector transfer}}
  %r = vector.type_cast %a : memref<2x3xf32> to memref<2xvector<3xf32>>
  return %r : memref<2xvector<3xf32>>
}

// -----

#maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
func.func @narrowing(%v: vector<2xf64>, %start: f32) -> f32 {
  // expected-error @below {{cannot lower a contraction of 'f64' into 'f32'}}
  %r = vector.contract {indexing_maps = #maps, iterator_types = ["reduction"]} %v, %v, %start
      : vector<2xf64>, vector<2xf64> into f32
  return %r : f32
}

// -----

func.func @scalable(%x: i32) -> i32 {
  // expected-error @below {{cannot lower 'vector.broadcast' for cpu, which has no scalable vectors}}
  %v = vector.broadcast %x : i32 to vector<[4]xi32>
  %r = vector.reduction <add>, %v : vector<[4]xi32> into i32
  return %r : i32
}

// -----

func.func @scale() -> index {
  // expected-error @below {{cannot lower 'vector.vscale' for cpu, which has no scalable vectors}}
  %r = vector.vscale
  return %r : index
}
