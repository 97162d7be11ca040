// An overflow of the stack is an error, on any thread, and leaves no output.
// AddressSanitizer has its own handler, and moves arrays off the stack.
// UNSUPPORTED: sanitizers

// RUN: kin-run %s --entry=descend --input=1000 | FileCheck %s --check-prefix=FITS
// FITS: {{^}}1{{$}}

// RUN: rm -rf %t && mkdir %t
// RUN: not kin-run %s --entry=descend --input=-1 --output=%t/r.npy 2>&1 | FileCheck %s
// RUN: ls -A %t | count 0
// RUN: not kin-run %s --entry=on_a_worker --threads=2 2>&1 | FileCheck %s
// CHECK: stack-overflow.mlir:[[#]]:14: error: stack overflow: a recursion is too deep

// RUN: not kin-run %s --entry=large_frame --input=1000000000000 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: stack-overflow.mlir:[[#]]:12: error: stack overflow: cannot allocate 1000000000000 bytes

// Only its signal tells of an external function's overflow.
// RUN: echo 'int endless(void) { return 1 + endless(); }' | %cc -w -xc - -shared -fPIC -o %t.so
// RUN: not kin-run %s --entry=external --shared-libs=%t.so 2>&1 | FileCheck %s --check-prefix=EXTERNAL
// EXTERNAL: kin-run: error: stack overflow: {{.*}} an external function needs more stack

// Any other fault is still a crash.
// RUN: not --crash kin-run %s --entry=stray --input=8 2>&1 | FileCheck %s --check-prefix=STRAY
// STRAY: kin-run crashed

func.func @descend(%n: i64) -> f64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %isLast = arith.cmpi eq, %n, %zero : i64
  %r = scf.if %isLast -> f64 {
    %last = arith.constant 2.0 : f64
    scf.yield %last : f64
  } else {
    %m = arith.subi %n, %one : i64
    %inner = func.call @descend(%m) : (i64) -> f64
    %root = math.sqrt %inner : f64
    scf.yield %root : f64
  }
  return %r : f64
}

func.func private @gettid() -> i32
func.func private @getpid() -> i32
func.func private @sleep(i32) -> i32

// The main thread sleeps, so a worker takes the other iteration.
func.func @on_a_worker() -> memref<2xf64> {
  %out = memref.alloc() : memref<2xf64>
  scf.forall (%i) in (2) {
    %thread = func.call @gettid() : () -> i32
    %process = func.call @getpid() : () -> i32
    %isMain = arith.cmpi eq, %thread, %process : i32
    scf.if %isMain {
      %seconds = arith.constant 60 : i32
      %left = func.call @sleep(%seconds) : (i32) -> i32
    } else {
      %endless = arith.constant -1 : i64
      %r = func.call @descend(%endless) : (i64) -> f64
      memref.store %r, %out[%i] : memref<2xf64>
    }
  }
  return %out : memref<2xf64>
}

func.func private @puts(!llvm.ptr) -> i32

func.func @large_frame(%n: i64) {
  %frame = llvm.alloca %n x i8 : (i64) -> !llvm.ptr
  %r = func.call @puts(%frame) : (!llvm.ptr) -> i32
  return
}

func.func private @endless() -> i32

func.func @external() -> i32 {
  %r = func.call @endless() : () -> i32
  return %r : i32
}

func.func @stray(%address: i64) -> i32 {
  %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
  %r = llvm.load %pointer : !llvm.ptr -> i32
  return %r : i32
}
