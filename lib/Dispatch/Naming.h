//===- Naming.h - Mangled names for instances -------------------*- C++ -*-===//

#ifndef KIN_DISPATCH_NAMING_H
#define KIN_DISPATCH_NAMING_H

#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// Eight hexadecimal digits that are the same on every machine.
std::string hashToHex(StringRef text);

/// The name that a library's private symbol gets in a program. `tag` is a
/// result of `hashToHex`.
std::string addTag(StringRef name, StringRef tag);

/// `formatCallee` for a message, which shows a name as it was written.
std::string describeCallee(Attribute callee);

/// Makes names such as `scale_dpu_f32_1b7c09e4` from what an instance is, never
/// from when it was made. So a later run finds it by its name.
class NameMangler {
public:
  /// `identity` is whatever else tells it from other instances of `callee`.
  std::string getName(Attribute callee, const HardwareNode &hardware,
                      FunctionType type, StringRef identity);

  /// What tells an overload from the others of its callee.
  const std::string &getIdentity(Overload overload);

private:
  DenseMap<Type, std::pair<std::string, std::string>> typeTexts;
  DenseMap<Operation *, std::string> identities;
};

} // namespace mlir::kin

#endif // KIN_DISPATCH_NAMING_H
