// What compiled code links with.

// RUN: split-file %s %t
// RUN: %cc -shared -fPIC %t/triple.c -o %t/libtriple.so
// DEFINE: %{says} = FileCheck %s --implicit-check-not=error: --check-prefix

// RUN: kin-run %t/external.mlir --input=27 --shared-libs=%t/libtriple.so | %{says}=EXTERNAL
// RUN: cd %t && kin-run external.mlir --input=27 --shared-libs=libtriple.so | %{says}=EXTERNAL
// EXTERNAL: {{^}}9{{$}}

// RUN: not kin-run %t/external.mlir --input=27 2>&1 | %{says}=UNDEFINED
// UNDEFINED: external.mlir:2:1: error: undefined symbol 'triple'; name the library that defines it with --shared-libs

// The tool's own libraries, such as LLVM, are not the program's.
// RUN: not kin-run %t/external.mlir --entry=leaky 2>&1 | %{says}=LEAKY
// LEAKY: error: undefined symbol 'LLVMIsMultithreaded'

// RUN: not kin-run %t/external.mlir --input=27 --shared-libs=%t/absent.so 2>&1 | %{says}=ABSENT
// ABSENT: kin-run: error: cannot load a shared library: {{.*}}absent.so

// RUN: kin-run %t/external.mlir --entry=global --shared-libs=%t/libtriple.so | %{says}=EXTERNAL
// RUN: not kin-run %t/external.mlir --entry=global 2>&1 | %{says}=GLOBAL
// GLOBAL: external.mlir:5:1: error: undefined symbol 'nine'

// An entry may have the name of a function that lowering calls.
// RUN: kin-run %t/clash.mlir --entry=free --input=9 | %{says}=EXTERNAL

//--- clash.mlir
func.func @free(%x: i32) -> i32 {
  return %x : i32
}

//--- triple.c
int nine = 9;
double triple(double x) { return 3 * x; }

//--- external.mlir
func.func private @cbrt(f64) -> f64
func.func private @triple(f64) -> f64
func.func private @never_called(f64) -> f64
func.func private @LLVMIsMultithreaded() -> i32
memref.global @nine : memref<i32>

func.func @main(%x: f64) -> f64 {
  %root = func.call @cbrt(%x) : (f64) -> f64
  %whole = math.round %root : f64
  %result = func.call @triple(%whole) : (f64) -> f64
  return %result : f64
}

func.func @global() -> memref<i32> {
  %nine = memref.get_global @nine : memref<i32>
  return %nine : memref<i32>
}

func.func @leaky() -> i32 {
  %result = func.call @LLVMIsMultithreaded() : () -> i32
  return %result : i32
}

//--- printing.mlir
// RUN: kin-run %t/printing.mlir --input='[1, 2]' \
// RUN:   --shared-libs=%llvm_lib/libmlir_runner_utils.so,%llvm_lib/libmlir_c_runner_utils.so \
// RUN:   | %{says}=PRINTING
// PRINTING:      rank = 1 offset = 0 sizes = [2] strides = [1]
// PRINTING-NEXT: [1, 2]
// PRINTING-NEXT: 7
// PRINTING-NEXT: true
// RUN: not kin-run %t/printing.mlir --input='[1, 2]' 2>&1 | %{says}=UNLINKED
// UNLINKED: printing.mlir:{{[1-9][0-9]*}}:1: error: undefined symbol '_mlir_ciface_printMemrefF32'
// UNLINKED: printing.mlir:{{[1-9][0-9]*}}:1: note: 'printI64' is undefined too
func.func private @printMemrefF32(memref<*xf32>) attributes {llvm.emit_c_interface}

func.func @main(%a: memref<*xf32>) -> i1 {
  func.call @printMemrefF32(%a) : (memref<*xf32>) -> ()
  %c7 = arith.constant 7 : i32
  vector.print %c7 : i32
  %true = arith.constant true
  return %true : i1
}

//--- names.mlir
// The user's functions and the library's keep apart, whatever their names.
// RUN: kin-run %t/names.mlir --entry=free --input=0 --input=7.5 | %{says}=NAMES
// NAMES:      {{^}}-7.5{{$}}
// NAMES-NEXT: {{^}}1{{$}}
// NAMES-NEXT: {{^}}1.5{{$}}
// NAMES-NEXT: {{^}}7.5{{$}}
func.func @exp(%x: f64) -> f64 attributes {no_inline} {
  %y = func.call @main(%x) : (f64) -> f64
  return %y : f64
}

func.func @main(%x: f64) -> f64 {
  %y = arith.negf %x : f64
  return %y : f64
}

func.func @fmod(%x: f64, %y: f64) -> f64 attributes {no_inline} {
  %z = func.call @exp(%y) : (f64) -> f64
  return %z : f64
}

func.func @kin_alloc(%x: f64) -> f64 {
  %y = func.call @fmod(%x, %x) : (f64, f64) -> f64
  return %y : f64
}

func.func @malloc(%x: f64) -> memref<*xf64> {
  %cell = memref.alloc() : memref<f64>
  memref.store %x, %cell[] : memref<f64>
  %unranked = memref.cast %cell : memref<f64> to memref<*xf64>
  return %unranked : memref<*xf64>
}

func.func @free(%zero: f64, %x: f64) -> (f64, f64, f64, memref<*xf64>) {
  %mine = func.call @kin_alloc(%x) : (f64) -> f64
  %one = math.exp %zero : f64
  %two = arith.constant 2.0 : f64
  %remainder = arith.remf %x, %two : f64
  %cell = func.call @malloc(%x) : (f64) -> memref<*xf64>
  return %mine, %one, %remainder, %cell : f64, f64, f64, memref<*xf64>
}

//--- constructor.mlir
// RUN: not kin-run %t/constructor.mlir 2>&1 | %{says}=CONSTRUCTOR
// CONSTRUCTOR: error: 'llvm.mlir.global_ctors' op cannot be run; call its functions from the entry
llvm.mlir.global_ctors ctors = [@start], priorities = [0 : i32], data = [#llvm.zero]

llvm.func @start() {
  llvm.return
}

func.func @main() {
  return
}

//--- assembly.mlir
// RUN: not kin-run %t/assembly.mlir 2>&1 | FileCheck %s --check-prefix=ASSEMBLY
// ASSEMBLY: assembly.mlir:{{[0-9]+}}:1: error: in LLVM: {{.*}}mnemonic
func.func @main() {
  llvm.inline_asm has_side_effects "no_such_instruction", "" : () -> ()
  return
}

//--- intrinsic.mlir
// RUN: not kin-run %t/intrinsic.mlir 2>&1 | %{says}=INTRINSIC
// INTRINSIC: kin-run: error: in LLVM: Cannot select: {{.*}}llvm.nvvm
func.func @main() -> i32 {
  %id = llvm.call_intrinsic "llvm.nvvm.read.ptx.sreg.tid.x"() : () -> i32
  return %id : i32
}
