//===- NpyHeader.h - The header of a .npy file ------------------*- C++ -*-===//

#ifndef KIN_EXECUTION_VALUES_NPYHEADER_H
#define KIN_EXECUTION_VALUES_NPYHEADER_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <string>

namespace mlir::kin {

struct NpyHeader {
  /// Reads a header of version 1, 2 or 3, and leaves the data in `file`. An
  /// error's message follows the name of the file.
  static llvm::Expected<NpyHeader> consume(StringRef &file);

  void write(raw_ostream &os) const;

  /// The byte order, kind and size, such as `<f8`.
  std::string descr;
  bool fortranOrder = false;
  SmallVector<int64_t> shape;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_VALUES_NPYHEADER_H
