//===- embedded.c - A library that embeds the runtime ---------------------===//

#include "kin-c/Runtime.h"

// The reference draws the pool out of the static library.
void (*const embedded_parallel_for)(kin_parallel_body, void *, int64_t,
                                    int64_t) = kin_parallel_for;
