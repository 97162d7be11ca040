// Optimized bitcode holds intrinsics and types that Kin's own code never does.
// The same C, compiled for the host, is the reference.

// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: %cc -c -emit-llvm -O2 mix.c -o mix.bc
// RUN: kin-run main.mlir > host.txt
// RUN: %cc -c -emit-llvm -O2 --target=spirv64 mix.c -o mix.bc
// RUN: kin-run main.mlir --offload=spirv --dump=. > device.txt
// RUN: diff host.txt device.txt
// RUN: cat *.opt.ll | FileCheck %s
// CHECK-DAG: @llvm.fshl
// CHECK-DAG: @llvm.usub.sat
// CHECK-DAG: @llvm.memset

// RUN: %cc -c -emit-llvm -O2 --target=spirv64 wide.c -o mix.bc
// RUN: not kin-run main.mlir --offload=spirv 2>&1 | FileCheck %s --check-prefix=WIDE
// WIDE: error: cannot generate SPIR-V: '{{.*}}' needs LLVM's '{{.*}}' on i128, which SPIR-V lacks

//--- main.mlir
!row = memref<18xi64>
!table = memref<8x18xi64>
func.func private @mix(i64, memref<18xi64, strided<[1], offset: ?>>) attributes {kin.link = ["mix.bc"]}

kin.kernel @k(%item: !kin.item<1>, %out: !table) {
  %i = kin.id global %item[0] : !kin.item<1>
  %seed = arith.index_cast %i : index to i64
  %row = memref.subview %out[%i, 0] [1, 18] [1, 1] : !table to memref<18xi64, strided<[1], offset: ?>>
  func.call @mix(%seed, %row) : (i64, memref<18xi64, strided<[1], offset: ?>>) -> ()
  kin.return
}

func.func @main() -> !table {
  %c8 = arith.constant 8 : index
  %out = memref.alloc() : !table
  kin.launch @k range(%c8) args(%out : !table)
  return %out : !table
}

//--- mix.c
typedef unsigned long u64;
typedef unsigned u32;
typedef float four __attribute__((vector_size(16)));
typedef struct { char tag[3]; short low; float weight; } record;

static const record records[] = {{"ab", -5, 1.5f}, {"cd", 7, 2.5f}};

__attribute__((noinline)) static record pick(u32 which) { return records[which & 1]; }

__attribute__((noinline)) static int classify(u32 x) {
  switch (x % 7) {
  case 0: return 11;
  case 1: case 4: return x / 3;
  case 2: return -9;
  default: return 40;
  }
}

void mix(u64 seed, u64 *out) {
  u64 x = (seed + 1) * 0x9e3779b97f4a7c15, y = x * x + 3;
  u32 a = x >> 20, b = y >> 32, product;
  long sum;
  out[0] = __builtin_rotateleft64(x, b);
  out[1] = __builtin_rotateright32(a, 5) + (a << 7 | b >> 25);
  out[2] = a > b ? a - b : 0;
  out[3] = __builtin_elementwise_add_sat((int)a, (int)b);
  out[4] = __builtin_bswap64(x) ^ __builtin_bswap16(a);
  out[5] = __builtin_bitreverse32(a);
  out[6] = __builtin_mul_overflow(a >> 15, b >> 16, &product) + 2ul * product;
  out[7] = __builtin_add_overflow((long)x, (long)y, &sum) + 2ul * sum;
  out[8] = (a > b) - (a < b);
  out[9] = classify(a);
  record chosen = pick(a);
  out[10] = chosen.tag[b & 1] + chosen.low + (int)(chosen.weight * 2);

  unsigned char counts[40] = {0}, copy[40];
  for (u32 i = 0; i < seed + 9; ++i)
    ++counts[(x >> i) % 40];
  __builtin_memcpy(copy, counts, 40);
  __builtin_memmove(copy + 1, copy, 30 + seed);
  out[11] = copy[a % 40] + 10 * copy[b % 40] + 100 * counts[x % 40];

  u32 total = 0;
  for (u32 i = 0; i < a % 999; ++i)
    total += i;
  out[12] = total;
  four v = (four){a % 9, b % 9, 2, 3};
  v *= __builtin_shufflevector(v, v, 3, 2, 1, 0);
  out[13] = v[seed & 3];
  float real = (int)a;
  out[14] = __builtin_isnormal(real * seed) + 2 * __builtin_signbit(real);
  out[15] = (long)__builtin_copysignf(__builtin_fminf(real, 9), -1);
  out[16] = __builtin_mul_overflow((long)x >> 30, (long)y >> 33, &sum) + 2ul * sum;
  out[17] = __builtin_sub_overflow(a, b, &product) + 2ul * product;
}

//--- wide.c
void mix(unsigned long seed, unsigned long *out) {
  *out = (unsigned _BitInt(128))seed * *out >> 64;
}
