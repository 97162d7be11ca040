//===- Library.h - The interface of a device library ------------*- C++ -*-===//
//
// A library gives a meaning to the descriptors that name it: it checks their
// fields and answers queries. Its overloads come from providers, which the same
// dialect extension adds.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_DIALECT_LIBRARY_H
#define KIN_DIALECT_LIBRARY_H

#include "kin/Dialect/Kin.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <string>

namespace mlir::kin {

/// One object serves every module of a context, from several threads at once.
class Library {
public:
  /// `fields` are those that a descriptor may have. They can all be queried,
  /// and so can `properties`.
  Library(StringRef name, ArrayRef<StringRef> fields,
          ArrayRef<StringRef> properties)
      : name(name), fields(fields.begin(), fields.end()),
        properties(properties.begin(), properties.end()) {}
  virtual ~Library();

  StringRef getName() const { return name; }
  ArrayRef<std::string> getFields() const { return fields; }
  ArrayRef<std::string> getProperties() const { return properties; }

  /// Checks `fields` and fills in what they imply, so that equal requests get
  /// equal results, and a result gets itself. Their names are known, their
  /// strings are in lower case, and their integers are `i64`.
  virtual llvm::Expected<DictionaryAttr>
  normalize(DictionaryAttr fields) const = 0;

  /// The value of a property, or of a field that the normalized `fields` lack.
  /// `kin.query` can read an `IntegerAttr` or a `DenseI64ArrayAttr`. With no
  /// `hardware`, a size must be large enough for every provider.
  virtual Attribute query(DictionaryAttr fields, StringRef key,
                          const HardwareNode *hardware) const = 0;

private:
  std::string name;
  SmallVector<std::string> fields;
  SmallVector<std::string> properties;
};

/// Adds a library for every module in `context`, or emits an error.
LogicalResult addLibrary(MLIRContext *context,
                         std::unique_ptr<Library> library);

/// The descriptor for `fields`, once its library has normalized them.
/// `DescriptorType::get` takes only fields that are normalized already.
llvm::Expected<DescriptorType> getDescriptor(StringRef library,
                                             DictionaryAttr fields);

/// A field or a property of `descriptor`, as `Library::query` describes.
llvm::Expected<Attribute> queryDescriptor(DescriptorType descriptor,
                                          StringRef key,
                                          const HardwareNode *hardware);

/// Says that `given` is an unknown `kind` of thing, such as a "field", suggests
/// the nearest of `known`, and lists them.
llvm::Error makeUnknownNameError(const Twine &kind, StringRef given,
                                 ArrayRef<StringRef> known);

} // namespace mlir::kin

#endif // KIN_DIALECT_LIBRARY_H
