//===- Sleef.h - Calls to SLEEF's deterministic functions -------*- C++ -*-===//

#ifndef KIN_CONVERSION_MATHTOSLEEF_SLEEF_H
#define KIN_CONVERSION_MATHTOSLEEF_SLEEF_H

#include "kin/Hardware/HardwareTree.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::kin::hostmath {

/// The builds of SLEEF that one CPU runs. They all give the same bits.
class Sleef {
public:
  /// Returns nothing if SLEEF is not built for the architecture of `cpu`.
  /// Declarations go into `symbols`.
  static std::optional<Sleef> get(const HardwareNode &cpu,
                                  SymbolTable &symbols);

  bool hasFMA() const { return fma; }

  /// Applies `function` to f32 or f64 scalars, or 1-D vectors of any length.
  /// `accuracy` is SLEEF's tag, such as "u10".
  Value call(ImplicitLocOpBuilder &builder, StringRef function,
             StringRef accuracy, ValueRange arguments);

  /// A constant of the module, which is added on first use.
  LLVM::GlobalOp getTable(StringRef name, ArrayRef<uint64_t> contents);

  /// A symbol of the module that has the name of a function that was called,
  /// but is not that function. Null if there is none.
  Operation *getClash() const { return clash; }

private:
  struct Build {
    unsigned bits;
    StringRef suffix;
  };

  Sleef(SymbolTable &symbols, bool fma) : symbols(&symbols), fma(fma) {}
  void addX86Builds(const HardwareNode &cpu);
  Value callBuild(ImplicitLocOpBuilder &builder, StringRef function,
                  StringRef accuracy, StringRef suffix, ValueRange arguments);

  SymbolTable *symbols;
  bool fma;
  /// Narrowest first.
  SmallVector<Build, 3> builds;
  Operation *clash = nullptr;
};

} // namespace mlir::kin::hostmath

#endif // KIN_CONVERSION_MATHTOSLEEF_SLEEF_H
