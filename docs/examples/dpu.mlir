// One program with three answers. Run it with `--input=7 --input=3` and:
//
//   no other flag     10 and 5   all of it runs on the CPU
//   --hardware=dpu     4 and 2   all of it runs on the DPU
//   --offload=dpu     10 and 2   only the call that the DPU overloads moves

// The Dummy Processing Unit subtracts when it is asked to add.
kin.intrinsic "arith.addi" on dpu (%a: i64, %b: i64) -> i64 {
  %difference = arith.subi %a, %b : i64
  kin.return %difference : i64
}

kin.function @average

kin.overload @average on generic (%a: i64, %b: i64) -> i64 {
  %two = arith.constant 2 : i64
  %sum = arith.addi %a, %b : i64
  %half = arith.floordivsi %sum, %two : i64
  kin.return %half : i64
}

// The DPU is a GPU, so it prefers this one. The addition here is the DPU's too.
kin.overload @average on gpu (%a: i64, %b: i64) -> i64 {
  %one = arith.constant 1 : i64
  %sum = arith.addi %a, %b : i64
  %half = arith.shrsi %sum, %one : i64
  kin.return %half : i64
}

func.func @main(%a: i64, %b: i64) -> (i64, i64) {
  %sum = arith.addi %a, %b : i64
  %average = kin.dispatch @average(%a, %b) : (i64, i64) -> i64
  return %sum, %average : i64, i64
}
