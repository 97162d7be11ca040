//===- MathDx.h - NVIDIA's libmathdx, loaded at run time --------*- C++ -*-===//

#ifndef KIN_LIBRARY_FFT_MATHDX_H
#define KIN_LIBRARY_FFT_MATHDX_H

#include "Library/FFT/Plan.h"
#include "Support/SharedObject.h"

#include <string>

namespace mlir::kin::fft {

/// One device function of cuFFTDx.
struct VendorFunction {
  Plan plan;
  /// Whether it takes group memory alone.
  bool isShared;
  /// The compute capability to compile for, such as 90.
  int64_t target;
};

/// What cuFFTDx expects of its caller.
struct VendorLayout {
  int64_t stride;
  int64_t storageSize;
  int64_t sharedBytes;
};

class MathDx {
public:
  /// Tries `$KIN_LIBMATHDX` if that is set; or else the CUDA toolkit, the
  /// build's Python packages and the system's folders. Fails too unless the
  /// toolkit can link what it compiles.
  static llvm::Expected<MathDx> load();

  /// Fails if cuFFTDx has no such function.
  llvm::Expected<VendorLayout> getLayout(const VendorFunction &function) const;

  /// LTO-IR that defines `function` as `symbol`. It takes seconds.
  llvm::Expected<std::string> compile(const VendorFunction &function,
                                      const std::string &symbol) const;

private:
  explicit MathDx(SharedObject api) : api(std::move(api)) {}

  template <typename... Arguments>
  void call(std::string &problem, const char *name,
            Arguments... arguments) const;
  long long describe(std::string &problem,
                     const VendorFunction &function) const;

  SharedObject api;
};

} // namespace mlir::kin::fft

#endif // KIN_LIBRARY_FFT_MATHDX_H
