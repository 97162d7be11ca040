//===- Match.h - Which calls an overload accepts ----------------*- C++ -*-===//

#ifndef KIN_DISPATCH_MATCH_H
#define KIN_DISPATCH_MATCH_H

#include "kin/Dialect/Kin.h"

namespace mlir::kin {

// TypeMatch.cpp

/// What each type variable stands for.
using Bindings = SmallVector<std::pair<StringAttr, Type>, 2>;

/// The types that an overload, or a function's own body, accepts.
class SignaturePattern {
public:
  explicit SignaturePattern(FunctionType type, ArrayAttr bounds = {});

  /// Returns this signature with its variables substituted, or null if it does
  /// not accept `call`; then `why`, if given, gets a phrase such as "takes f32
  /// as argument 1, not i64". `call` may hold variables of `caller`, each of
  /// which stands for all the types that it may take.
  FunctionType match(FunctionType call, Bindings &bindings, std::string *why,
                     const SignaturePattern *caller = nullptr) const;
  bool accepts(FunctionType call, std::string *why = nullptr,
               const SignaturePattern *caller = nullptr) const {
    Bindings unused;
    return match(call, unused, why, caller) != nullptr;
  }

  /// Whether `other` accepts every call that this accepts, and some more.
  bool isNarrowerThan(const SignaturePattern &other) const {
    return (type != other.type || bounds != other.bounds) &&
           isSubsetOf(other) && !other.isSubsetOf(*this);
  }

  /// Whether the two accept the same calls.
  bool isEquivalentTo(const SignaturePattern &other) const {
    return isSubsetOf(other) && other.isSubsetOf(*this);
  }

private:
  bool isSubsetOf(const SignaturePattern &other) const;
  BoundAttr getBound(StringAttr variable) const;

  FunctionType type;
  ArrayAttr bounds;
  bool generic;
};

/// Whether a value of type `from` may be passed as `to`, which then knows no
/// more of its sizes and strides.
bool canPassAs(Type from, Type to);

/// Replaces the type variables throughout `op`. Returns what went wrong, if a
/// type cannot hold what its variable stands for.
std::optional<std::string> substituteIn(Operation *op,
                                        const Bindings &bindings);

/// Such as "T = f32, U = i64".
std::string formatBindings(const Bindings &bindings);

// AttributeMatch.cpp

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

/// Whether `overload` accepts any value of some attribute.
bool readsAttributes(Overload overload);

/// `matching`, with what is `given` in place of each `#kin.any`. Either may be
/// null.
DictionaryAttr bindAnyValues(DictionaryAttr matching, DictionaryAttr given);

/// The constants that `op` stands for in a call of `callee` with the attributes
/// `given`. Null if it has none; then `why`, if given, gets the reason.
ArrayAttr readAttribute(AttributeOp op, Attribute callee, DictionaryAttr given,
                        std::string *why = nullptr);

/// Such as "predicate = 2".
std::string formatAttribute(NamedAttribute attr);

} // namespace mlir::kin

#endif // KIN_DISPATCH_MATCH_H
