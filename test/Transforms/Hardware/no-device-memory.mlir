// RUN: kin-opt %s --kin-assign-hardware --split-input-file --verify-diagnostics

func.func @upload(%host: memref<4xf32>) {
  // expected-error @below {{cannot lower 'kin.upload_once' for dpu, which uses the host's memory}}
  %copy = kin.upload_once "key" %host : memref<4xf32> to memref<4xf32, #kin.device<dpu>>
  return
}

// -----

func.func @record() {
  // expected-error @below {{cannot lower 'kin.failure_record' for aarch64, which uses the host's memory}}
  %record = kin.failure_record [] : memref<32xi64, #kin.device<aarch64>>
  return
}
