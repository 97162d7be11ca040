// Prints the results of abi.mlir.

#include "abi.h"

#include <stdio.h>

int main(void) {
  int32_t a, b, h;
  int8_t c;
  kin_c64 d;
  kin_c128 e;
  float f, g;
  if (abi_main(511, &a, &b, &c, &d, &e, &f, &g, &h, NULL) != 0)
    return 1;
  printf("%d %d %d %g%+gj %g%+gj %g %g %d\n", a, b, c, d.re, d.im, e.re, e.im,
         f, g, h);
  return 0;
}
