//===- Specializations.h - The signatures listed for kernels ----*- C++ -*-===//

#ifndef KIN_DISPATCH_SPECIALIZATIONS_H
#define KIN_DISPATCH_SPECIALIZATIONS_H

#include "Dispatch/Report.h"
#include "kin/Dialect/ModuleHardware.h"
#include "kin/Dispatch/Provider.h"

namespace mlir::kin {

class Specializations {
public:
  Specializations(ModuleOp module, const ModuleHardware &hardware);

  /// If the kernel of `launch` has signatures for its hardware, gives it the
  /// type of the narrowest one that it fits, or says that it fits none.
  std::optional<Report> adaptLaunch(Call &launch, Location loc) const;

private:
  struct Entry {
    const HardwareNode *hardware;
    FunctionType type;
    Location loc;
  };
  DenseMap<Attribute, SmallVector<Entry, 2>> byKernel;
};

} // namespace mlir::kin

#endif // KIN_DISPATCH_SPECIALIZATIONS_H
