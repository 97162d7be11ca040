// Ops that some CPUs do in an instruction, and others through a helper, give the
// same answers on each CPU that this machine runs.

// RUN: kin-run --list-devices | grep -v : | cut -d' ' -f1 > %t.devices
// DEFINE: %{everywhere} = xargs -a %t.devices -I@@ kin-run %s --hardware=@@
// DEFINE: %{agree} = sort -u | FileCheck %s --match-full-lines --implicit-check-not={{.}} --check-prefix

// The first f64 is just above a tie, which rounding to f32 first would lose.
// RUN: %{everywhere} --entry=narrow --input='[1.003906250001, 1.00390625, 1.01171875, -1e39, 1e-60, nan]' \
// RUN:   | %{agree}=NARROW
// NARROW-DAG: [1.01, 1, 1.016, -inf, 0, nan]
// NARROW-DAG: [1, 1, 1.016, -inf, 0, nan]
// NARROW-DAG: [2.008, 2.008, 2.023, -inf, 0, nan]
func.func @narrow(%x: vector<6xf64>) -> (vector<6xbf16>, vector<6xbf16>, vector<6xf16>) {
  %once = arith.truncf %x : vector<6xf64> to vector<6xbf16>
  %single = arith.truncf %x : vector<6xf64> to vector<6xf32>
  %twice = arith.truncf %single : vector<6xf32> to vector<6xbf16>
  %half = arith.truncf %x : vector<6xf64> to vector<6xf16>
  %sum = arith.addf %half, %half : vector<6xf16>
  return %once, %twice, %sum : vector<6xbf16>, vector<6xbf16>, vector<6xf16>
}

// RUN: %{everywhere} --entry=wide --input=-100000000000000000000000000007 --input=10000000000 \
// RUN:   | %{agree}=WIDE
// WIDE-DAG: -10000000000000000000
// WIDE-DAG: -7
// WIDE-DAG: -1e+29
func.func @wide(%a: i128, %b: i128) -> (i128, i128, f64) {
  %quotient = arith.divsi %a, %b : i128
  %remainder = arith.remsi %a, %b : i128
  %float = arith.sitofp %a : i128 to f64
  return %quotient, %remainder, %float : i128, i128, f64
}

// RUN: %{everywhere} --entry=others --input=2 --input=-3 --input=4+2j --input=1+1j | %{agree}=OTHERS
// OTHERS-DAG: 0.125
// OTHERS-DAG: 3-1j
func.func @others(%x: f64, %n: i32, %a: complex<f64>, %b: complex<f64>) -> (f64, complex<f64>) {
  %power = llvm.intr.powi(%x, %n) : (f64, i32) -> f64
  %quotient = complex.div %a, %b : complex<f64>
  return %power, %quotient : f64, complex<f64>
}

// A fused multiply-add would keep the product's last bits, and not give zero.
// RUN: %{everywhere} --entry=unfused --input=0.1 --input=10 --input=-1 | %{agree}=UNFUSED
// UNFUSED: 0
func.func @unfused(%a: f64, %b: f64, %c: f64) -> f64 {
  %product = arith.mulf %a, %b : f64
  %sum = arith.addf %product, %c : f64
  return %sum : f64
}
