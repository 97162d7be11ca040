// RUN: kin-opt %s --kin-outline-gpu --verify-diagnostics

kin.kernel @k(%item: !kin.item<1>) {
  kin.return
}
// expected-error @below {{cannot outline @k before it is resolved; run --kin-resolve first}}
kin.specialize @k on spirv : ()
