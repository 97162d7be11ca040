//===- Provider.h - Overloads made on demand --------------------*- C++ -*-===//

#ifndef KIN_DISPATCH_PROVIDER_H
#define KIN_DISPATCH_PROVIDER_H

#include "kin/Dialect/Kin.h"
#include "mlir/IR/OwningOpRef.h"

#include <memory>
#include <string>

namespace mlir::kin {

/// What dispatch is asked about.
struct Call {
  /// A `FlatSymbolRefAttr` or an `OpNameAttr`.
  Attribute callee;
  /// Where the callee runs.
  const HardwareNode *hardware = nullptr;
  FunctionType type;
  /// The callee's attributes, or null. A provider gets those that count, and
  /// never null: no fast-math flag, overflow hint or default value.
  DictionaryAttr attributes;
};

/// A provider's answer to a call.
struct Offer {
  /// `module` holds one overload of the callee on the provider's hardware, and
  /// whatever that needs. It is linked as a library is: declarations refer to
  /// the caller's symbols, and definitions clash with none of them.
  static Offer accept(OwningOpRef<ModuleOp> module) {
    return {std::move(module), "", false};
  }
  /// Leaves the call to the other candidates.
  static Offer decline(const Twine &reason) {
    return {{}, reason.str(), false};
  }
  /// Makes the call an error, if its search comes as far as the provider.
  static Offer fail(const Twine &reason) { return {{}, reason.str(), true}; }

  OwningOpRef<ModuleOp> module;
  std::string reason;
  bool isError = false;
};

/// A candidate that is a callback. One object serves every module of a context,
/// from several threads at once.
class Provider {
public:
  /// `callee` is "@f" for a function and "math.sin" for an op. `hardware` is
  /// the level that it competes at; modules that lack that node never ask it.
  Provider(StringRef name, StringRef callee, StringRef hardware)
      : name(name), callee(callee), hardware(hardware) {}
  virtual ~Provider();

  StringRef getName() const { return name; }
  StringRef getCallee() const { return callee; }
  StringRef getHardware() const { return hardware; }

  /// The dialects that its overloads use, since a pass cannot load any.
  virtual void getDependentDialects(DialectRegistry &registry) const {}

  /// Equal calls must get equal answers. A pass asks about each call once.
  virtual Offer provide(const Call &call) const = 0;

private:
  std::string name;
  std::string callee;
  std::string hardware;
};

/// Adds a provider for every module in `context`, or emits an error.
LogicalResult addProvider(MLIRContext *context,
                          std::unique_ptr<Provider> provider);

} // namespace mlir::kin

#endif // KIN_DISPATCH_PROVIDER_H
