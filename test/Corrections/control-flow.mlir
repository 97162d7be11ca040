// Switches and loops, in lanes and on a device.

// DEFINE: %{run} = kin-run %s --input='[2, 4294967298, -4294967294, 9223372036854775807, 3]' \
// DEFINE:   --input='[7, 4294967303, -1, 4294967295, 0]' --input='[-1, 1, 0, 2, -2]' \
// DEFINE:   --input='[127, 126, 101, 100, -5]' --input='[1, 2, 3, 4, 9]' \
// DEFINE:   --input='[-9223372036854775808, -9223372036854775807, -1, 1, 9223372036854775807]'
// RUN: %{run} | FileCheck %s --match-full-lines
// RUN: %{run} --offload=spirv | FileCheck %s --match-full-lines

// The check makes a device lower this switch early, to leave the function.
// CHECK: [10, 20, 0, 30, 0]
func.func private @index_switch(%n: i64) -> i64 {
  %key = arith.index_cast %n : i64 to index
  %r = scf.index_switch %key -> i64
  case 9223372036854775807 {
    %c30 = arith.constant 30 : i64
    scf.yield %c30 : i64
  }
  case 2 {
    %c20 = arith.constant 20 : i64
    %c10 = arith.divsi %c20, %n : i64
    scf.yield %c10 : i64
  }
  case 4294967298 {
    %c20 = arith.constant 20 : i64
    scf.yield %c20 : i64
  }
  default {
    %c0 = arith.constant 0 : i64
    scf.yield %c0 : i64
  }
  return %r : i64
}

// Inlining raises it to a switch on an index.
// CHECK-NEXT: [1, 0, 2, 0, 0]
func.func private @long_switch(%n: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  cf.switch %n : i64, [default: ^end(%c0 : i64), 7: ^end(%c1 : i64), -1: ^end(%c2 : i64)]
^end(%r: i64):
  return %r : i64
}

// The first of two equal cases is taken.
// CHECK-NEXT: [1, 0, 0, 0, 0]
func.func private @repeated_case(%n: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  cf.switch %n : i64, [default: ^end(%c0 : i64), -1: ^end(%c1 : i64), -1: ^end(%c2 : i64)]
^end(%r: i64):
  return %r : i64
}

// Lanes leave it at different trips, and another step would overflow.
// CHECK-NEXT: [3, 3, 3, 2, 0]
func.func private @near_the_end(%n: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %begin = arith.constant 0 : i8
  %step = arith.constant 50 : i8
  %end = arith.trunci %n : i64 to i8
  %r = scf.for %i = %begin to %end step %step iter_args(%trips = %c0) -> i64 : i8 {
    %next = arith.addi %trips, %c1 : i64
    scf.yield %next : i64
  }
  return %r : i64
}

// CHECK-NEXT: [1, 2, 4, 4, 16]
func.func private @passes_twice(%n: i64) -> i64 {
  %c1 = arith.constant 1 : i64
  %unused = arith.constant 99 : i64
  %r:3 = scf.while (%power = %c1) : (i64) -> (i64, i64, i64) {
    %small = arith.cmpi slt, %power, %n : i64
    %next = scf.if %small -> i64 {
      %one = arith.divui %n, %n : i64
      %double = arith.shli %power, %one : i64
      scf.yield %double : i64
    } else {
      scf.yield %unused : i64
    }
    scf.condition(%small) %power, %next, %next : i64, i64, i64
  } do {
  ^trip(%old: i64, %first: i64, %second: i64):
    scf.yield %second : i64
  }
  return %r#0 : i64
}

// CHECK-NEXT: [-3074457345618258602, -3074457345618258602, 0, 1, 3074457345618258603]
func.func private @third(%n: i64) -> i64 {
  %i = arith.index_cast %n : i64 to index
  %third = affine.apply affine_map<(d) -> (d ceildiv 3)>(%i)
  %r = arith.index_cast %third : index to i64
  return %r : i64
}

!a = memref<5xi64>
func.func @main(%a: !a, %b: !a, %c: !a, %d: !a, %e: !a, %f: !a) -> (!a, !a, !a, !a, !a, !a) {
  kin.map @index_switch ins(%a : !a) outs(%a : !a)
  kin.map @long_switch ins(%b : !a) outs(%b : !a)
  kin.map @repeated_case ins(%c : !a) outs(%c : !a)
  kin.map @near_the_end ins(%d : !a) outs(%d : !a)
  kin.map @passes_twice ins(%e : !a) outs(%e : !a)
  kin.map @third ins(%f : !a) outs(%f : !a)
  return %a, %b, %c, %d, %e, %f : !a, !a, !a, !a, !a, !a
}

// RUN: kin-run %s --entry=wide_switch --input=-1 | FileCheck %s --check-prefix=WIDE
// WIDE: true
func.func @wide_switch(%n: i64) -> i1 {
  %false = arith.constant false
  %true = arith.constant true
  %key = arith.extsi %n : i64 to i128
  cf.switch %key : i128, [default: ^end(%false : i1), -1: ^end(%true : i1)]
^end(%r: i1):
  return %r : i1
}

// The loop is unrolled, since it indexes a private array, and spans most of its type.
// DEFINE: %{unrolled} = kin-run %s --entry=unrolled --input=0
// RUN: %{unrolled} | FileCheck %s --check-prefix=UNROLLED --match-full-lines
// RUN: %{unrolled} --offload=spirv | FileCheck %s --check-prefix=UNROLLED --match-full-lines
// UNROLLED: 15
kin.kernel @last_counter(%item: !kin.item<1>, %out: memref<i8>) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i8
  %begin = arith.constant -90 : i8
  %end = arith.constant 90 : i8
  %step = arith.constant 105 : i8
  %seen = memref.alloca() : memref<2xi8>
  memref.store %zero, %seen[%c1] : memref<2xi8>
  scf.for %i = %begin to %end step %step : i8 {
    %positive = arith.cmpi sgt, %i, %zero : i8
    %slot = arith.index_castui %positive : i1 to index
    memref.store %i, %seen[%slot] : memref<2xi8>
  }
  %r = memref.load %seen[%c1] : memref<2xi8>
  memref.store %r, %out[] : memref<i8>
  kin.return
}

func.func @unrolled(%out: memref<i8>) -> memref<i8> {
  %c1 = arith.constant 1 : index
  kin.launch @last_counter range(%c1) args(%out : memref<i8>)
  return %out : memref<i8>
}
