//===- Request.h - A call of @fft.execute -----------------------*- C++ -*-===//
//
// Every provider accepts the same calls, and makes the same checks at run time.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_LIBRARY_FFT_REQUEST_H
#define KIN_LIBRARY_FFT_REQUEST_H

#include "Codegen/Emitter.h"
#include "Library/FFT/Plan.h"
#include "kin/Dispatch/Provider.h"

namespace mlir::kin::fft {

inline constexpr StringLiteral kLibraryName = "fft";

enum class Form : uint8_t {
  /// One item, on its own array.
  Thread,
  /// A group, on group memory.
  Shared,
  /// A group, on private arrays, with group memory as scratch.
  Registers,
};

/// What an overload's body works with. A value is null in a form that lacks it.
struct Operands {
  /// The module around the overload.
  ModuleOp module;
  Value item;
  /// The item's place within its transform, and that transform's in the group.
  Value x, y;
  /// The item's array and the group's, as one dimension of complex values.
  Value own, group;
};

/// Emits the body of an overload.
using BodyEmitter = std::function<void(Emitter &, const Operands &)>;

struct Request {
  /// Fails with the reason for declining `call`.
  static llvm::Expected<Request> read(const Call &call);

  /// The elements of group memory that each transform may use.
  int64_t getScratchCapacity() const;

  /// Makes the overload on `level`. `emitBody` runs once the launch and the
  /// arrays have passed their checks.
  Offer accept(StringRef level, const BodyEmitter &emitBody) const;

  Plan plan;
  Form form;
  FlatSymbolRefAttr callee;
  FunctionType type;
  const HardwareNode *hardware;
  /// The types of the arguments that become `Operands`, or null.
  ItemType item;
  MemRefType own, group;
};

/// Gives the emitter for a request, which must outlive it, or the reason for
/// declining. Several threads may call it at once.
using Generator = std::function<llvm::Expected<BodyEmitter>(const Request &)>;

/// Vector code for one transform at a time, on `cpu`.
llvm::Expected<BodyEmitter> generateVectorCode(const Request &request);
/// NVIDIA's code, on `cuda`. It serves one context.
Generator createCuFFTDxGenerator();

/// The compute capability that `hardware` is compiled for, such as 90; or 0 if
/// it is not NVIDIA's.
int64_t getComputeCapability(const HardwareNode &hardware);

} // namespace mlir::kin::fft

#endif // KIN_LIBRARY_FFT_REQUEST_H
