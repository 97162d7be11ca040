// REQUIRES: asserts
// RUN: kin-opt %s --kin-offload --debug-only=kin-offload --stats -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFFLOAD
// RUN: kin-opt %s --kin-resolve=hardware=dpu --debug-only=kin-resolve --stats -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RESOLVE

// OFFLOAD: @f () -> () moves to dpu, which chooses the overload on gpu
// OFFLOAD: 1 kin-offload {{ *}}- Sites moved

// RESOLVE: in @main on dpu: @f () -> () on dpu resolves to the overload on gpu; searched dpu, gpu
// RESOLVE: 1 kin-resolve {{ *}}- Functions added

kin.function @f
kin.overload @f on gpu () { kin.return }

func.func @main() {
  kin.dispatch @f() : () -> ()
  return
}
