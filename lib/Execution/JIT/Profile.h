//===- Profile.h - The time that each step takes ----------------*- C++ -*-===//

#ifndef KIN_EXECUTION_JIT_PROFILE_H
#define KIN_EXECUTION_JIT_PROFILE_H

#include "Runtime/Devices/Device.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>

namespace mlir::kin {

/// While it lives, it collects what the timers of `--kin-insert-timers` measure
/// on this thread. It needs the code that it has timed to stay loaded.
class Profile {
public:
  Profile();
  Profile(const Profile &) = delete;
  Profile &operator=(const Profile &) = delete;
  ~Profile();

  void clear();

  /// Lists the steps, the slowest first, for `runs` that took `total` in all.
  void print(llvm::raw_ostream &os, std::chrono::duration<double> total,
             int64_t runs) const;

  /// What the timers call. The second takes what the first returned.
  static int64_t startStep();
  static void endStep(const kin_location *location, const char *name,
                      int64_t start);

private:
  struct Times {
    int64_t count = 0, nanoseconds = 0;
  };

  llvm::MapVector<std::pair<const kin_location *, const char *>, Times> steps;
  /// What the devices had been asked for when it was last cleared.
  kin_device_traffic before = kin_device_get_traffic();
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_JIT_PROFILE_H
