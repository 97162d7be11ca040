// Hardware that this machine cannot run is an error.

// DEFINE: %{fails} = not kin-run %s 2>&1
// DEFINE: %{says} = FileCheck %s --implicit-check-not=error: --check-prefix

kin.target npu extends dpu
// No later processor has its XOP instructions.
kin.target excavator extends cpu {chip = "bdver4"}

// RUN: kin-run --list-devices \
// RUN:   | FileCheck %s --check-prefix=LIST --implicit-check-not='{{generic|gpu|cuda|npu}}'
// RUN: kin-run --list-devices %s | FileCheck %s --check-prefixes=LIST,TARGETS --implicit-check-not=excavator
// LIST:    {{^}}cpu
// LIST:    (native)
// LIST:    {{^}}dpu
// TARGETS: {{^}}npu

// RUN: kin-run %s --hardware=NPU
// RUN: %{fails} --hardware=dppu | %{says}=UNKNOWN
// RUN: %{fails} --hardware=gpu | %{says}=ABSTRACT
// RUN: %{fails} --hardware=sm_90 | %{says}=DEVICE
// RUN: %{fails} --hardware=excavator | %{says}=MISSING
// UNKNOWN:  error: {{.*}}dppu{{.*}}did you mean {{.*}}dpu
// ABSTRACT: error: the entry needs hardware with the host back end, but gpu has no back end
// DEVICE:   error: the entry needs hardware with the host back end, but sm_90 has the back end nvvm
// MISSING:  hardware.mlir:{{[0-9]+}}:1: error: this machine cannot run code for excavator; its CPU is
func.func @main() {
  return
}

// RUN: %{fails} --entry=pinned | %{says}=MISSING
func.func @pinned() attributes {kin.hardware = #kin.hardware<excavator>} {
  return
}

// RUN: %{fails} --entry=calls_pinned | %{says}=MISSING
func.func @calls_pinned() {
  func.call @pinned() : () -> ()
  return
}

// RUN: %{fails} --entry=places | %{says}=MISSING
func.func @places() {
  kin.dispatch @main() on excavator : () -> ()
  return
}
