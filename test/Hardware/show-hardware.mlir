// RUN: kin-opt --show-hardware | FileCheck %s --strict-whitespace --match-full-lines --implicit-check-not=npu
// RUN: kin-opt --show-hardware %s | FileCheck %s --strict-whitespace --match-full-lines --check-prefixes=CHECK,TARGETS
// RUN: kin-opt --show-hardware - -o %t < %s && FileCheck %s --input-file=%t --strict-whitespace --match-full-lines --check-prefixes=CHECK,TARGETS
// RUN: echo 'kin.target a extends a' > %t
// RUN: not kin-opt --show-hardware %t 2>&1 | FileCheck %s --check-prefix=WRONG
// WRONG: error: hardware extends itself

kin.target small_npu extends npu {backend = "other"}
kin.target npu extends dpu

//        CHECK:generic
//   CHECK-NEXT:├─ cpu  (back end: host)
//   CHECK-NEXT:│  ├─ x86_64_v2
//   CHECK-NEXT:│  │  └─ x86_64_v3
//   CHECK-NEXT:│  │     └─ x86_64_v4
//   CHECK-NEXT:│  └─ aarch64
//   CHECK-NEXT:└─ gpu
//   CHECK-NEXT:   ├─ cuda  (back end: nvvm)
//   CHECK-NEXT:   │  └─ sm_75
//   CHECK-NEXT:   │     └─ sm_80
//   CHECK-NEXT:   │        └─ sm_90
//   CHECK-NEXT:   │           └─ sm_100
//   CHECK-NEXT:   ├─ rocm  (back end: rocdl)
//   CHECK-NEXT:   │  ├─ gfx90a
//   CHECK-NEXT:   │  ├─ gfx942
//   CHECK-NEXT:   │  └─ gfx1100
//   CHECK-NEXT:   ├─ spirv  (back end: spirv)
//   CHECK-NEXT:   └─ dpu  (back end: host)
// TARGETS-NEXT:      └─ npu
// TARGETS-NEXT:         └─ small_npu  (back end: other)
