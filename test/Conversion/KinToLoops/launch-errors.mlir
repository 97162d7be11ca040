// RUN: kin-opt %s --split-input-file --verify-diagnostics --kin-maps-to-loops -o /dev/null

func.func private @instance(%item: !kin.item<1>) attributes {kin.hardware = #kin.hardware<spirv>} {
  return
}
func.func @elsewhere(%n: index) {
  // expected-error @below {{cannot lower 'kin.launch' on spirv to loops on cpu, since they do not share memory}}
  kin.launch @instance range(%n) on spirv
  return
}

// -----

kin.kernel @generic(%item: !kin.item<1>) {
  kin.return
}
func.func @unresolved(%n: index) {
  // expected-error @below {{cannot lower a launch that is not resolved; run --kin-resolve first}}
  kin.launch @generic range(%n) on cpu
  return
}
