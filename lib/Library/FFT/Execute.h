//===- Execute.h - The generated body of @fft.execute -----------*- C++ -*-===//

#ifndef KIN_LIBRARY_FFT_EXECUTE_H
#define KIN_LIBRARY_FFT_EXECUTE_H

#include "Library/FFT/Request.h"
#include "Library/FFT/Team.h"

namespace mlir::kin::fft {

/// Emits a forward complex transform of the plan's core length, from and to
/// each member's share.
using Core = function_ref<Points(Team &, ArrayRef<Point>)>;

/// The team of the running item.
Team makeTeam(Arithmetic &a, const Request &request, const Operands &operands);

/// Turns a share of the plan's input into a share of its output. A real element
/// has no imaginary part.
Points emitTransform(Team &team, const Plan &plan, Points input, Core core);

/// Reads the caller's array, transforms it and writes it back.
void emitExecute(Emitter &b, const Request &request, const Operands &operands,
                 Core core);

} // namespace mlir::kin::fft

#endif // KIN_LIBRARY_FFT_EXECUTE_H
