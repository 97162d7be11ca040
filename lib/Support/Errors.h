//===- Errors.h - Errors that have no location yet --------------*- C++ -*-===//

#ifndef KIN_SUPPORT_ERRORS_H
#define KIN_SUPPORT_ERRORS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::kin {

/// An error whose message is formatted by `llvm::formatv`.
template <typename... Values>
llvm::Error makeError(const char *format, Values &&...values) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Values>(values)...).str());
}

/// Emits `error` at `location`, if it is one.
inline LogicalResult reportError(Location location, llvm::Error error) {
  if (!error)
    return success();
  return emitError(location, toString(std::move(error)));
}

/// Emits the error of `value` at `location`, if it has one.
template <typename T>
FailureOr<T> reportError(Location location, llvm::Expected<T> value) {
  if (!value)
    return reportError(location, value.takeError());
  return std::move(*value);
}

} // namespace mlir::kin

#endif // KIN_SUPPORT_ERRORS_H
