//===- Interrupt.h - What generated code polls --------------------*- C -*-===//

#ifndef KIN_RUNTIME_CORE_INTERRUPT_H
#define KIN_RUNTIME_CORE_INTERRUPT_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Code calls `kin_poll` if `kin_status()[KIN_POLL_WORD]` is not zero.
enum { KIN_POLL_WORD = 1 };

#define KIN_INTERRUPTED_MESSAGE "the call was interrupted"

/// Runs the handler if this thread has one. Returns whether the current call
/// has been interrupted, and so must fail.
int32_t kin_poll(void);

/// Whether this thread has the handler.
bool kinrt_is_watched(void);

#ifdef __cplusplus
}
#endif

#endif // KIN_RUNTIME_CORE_INTERRUPT_H
