//===- Stack.h - What generated code asks about its stack ---------*- C -*-===//

#ifndef KIN_RUNTIME_CORE_STACK_H
#define KIN_RUNTIME_CORE_STACK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The lowest address that generated code may use on the current stack. Beneath
/// it is room for the runtime, the C library and signal handlers. It is zero on
/// a stack that the C library does not know, such as a coroutine's.
uintptr_t kin_stack_limit(void);

#ifdef __cplusplus
}
#endif

#endif // KIN_RUNTIME_CORE_STACK_H
