//===- Npy.h - Values in NumPy's file format --------------------*- C++ -*-===//

#ifndef KIN_EXECUTION_VALUES_NPY_H
#define KIN_EXECUTION_VALUES_NPY_H

#include "Execution/Values/EntrySignature.h"
#include "Execution/Values/HostArray.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::kin {

/// Fails if NumPy has no dtype for `scalar`.
llvm::Error checkNpyType(Type scalar);

/// Reads a value of `type` from the contents of a `.npy` file. Its dtype must
/// be the type's own, in either byte order: no number is converted.
llvm::Expected<HostArray> readNpy(llvm::MemoryBufferRef file, ValueType type);

/// Writes an array whose type passes `checkNpyType`.
void writeNpy(const HostArray &array, raw_ostream &os);

} // namespace mlir::kin

#endif // KIN_EXECUTION_VALUES_NPY_H
