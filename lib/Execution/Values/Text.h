//===- Text.h - Values as numbers and nested lists --------------*- C++ -*-===//

#ifndef KIN_EXECUTION_VALUES_TEXT_H
#define KIN_EXECUTION_VALUES_TEXT_H

#include "Execution/Values/EntrySignature.h"
#include "Execution/Values/HostArray.h"

namespace mlir::kin {

/// Reads a value of `type` from text such as `-3` or `[[1, 2.5], [inf, 4]]`.
llvm::Expected<HostArray> parseText(StringRef text, ValueType type);

/// Prints text that `parseText` reads back exactly.
void printText(const HostArray &array, raw_ostream &os);

} // namespace mlir::kin

#endif // KIN_EXECUTION_VALUES_TEXT_H
