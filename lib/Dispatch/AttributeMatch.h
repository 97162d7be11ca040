//===- AttributeMatch.h - Which attributes count ----------------*- C++ -*-===//

#ifndef KIN_DISPATCH_ATTRIBUTEMATCH_H
#define KIN_DISPATCH_ATTRIBUTEMATCH_H

#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// Reduces a call's attributes, or an overload's `matching`, to those that
/// count, so that the two can be compared.
class AttributeFilter {
public:
  /// `attrs` may be null; the result never is.
  DictionaryAttr getSignificant(Attribute callee, FunctionType type,
                                DictionaryAttr attrs);

private:
  DenseMap<std::tuple<Attribute, Type, Attribute>, DictionaryAttr> cache;
};

/// Whether two sets of significant attributes agree. If not, `why`, if given,
/// gets a phrase such as "serves predicate = 2, not 4".
bool matchAttributes(DictionaryAttr served, DictionaryAttr given,
                     std::string *why = nullptr);

/// Such as "predicate = 2".
std::string formatAttribute(NamedAttribute attr);

} // namespace mlir::kin

#endif // KIN_DISPATCH_ATTRIBUTEMATCH_H
