//===- SignedStrides.h - Accesses through negative strides ------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOLLVM_SIGNEDSTRIDES_H
#define KIN_CONVERSION_KINTOLLVM_SIGNEDSTRIDES_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace mlir::kin {

/// Upstream marks the address of a load or a store `nuw`, which makes it poison
/// if a stride is negative. These patterns take over where one may be.
void populateSignedStridePatterns(const LLVMTypeConverter &converter,
                                  RewritePatternSet &patterns);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOLLVM_SIGNEDSTRIDES_H
