//===- Hazards.h - Text that crashes upstream's reader ----------*- C++ -*-===//

#ifndef KIN_SOURCE_HAZARDS_H
#define KIN_SOURCE_HAZARDS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::kin {

/// Why upstream's parser or verifiers may crash on the type or attribute whose
/// `<` starts `rest` and follows `before`. Empty if there is no such reason.
StringRef explainHazard(StringRef before, StringRef rest);

} // namespace mlir::kin

#endif // KIN_SOURCE_HAZARDS_H
