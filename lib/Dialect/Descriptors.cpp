//===- Descriptors.cpp - Compile-time descriptors -------------------------===//

#include "kin/Dialect/Library.h"

#include "Support/Spelling.h"

using namespace mlir;
using namespace mlir::kin;

//===----------------------------------------------------------------------===//
// Libraries
//===----------------------------------------------------------------------===//

Library::~Library() = default;

llvm::Error kin::makeUnknownNameError(const Twine &kind, StringRef given,
                                      ArrayRef<StringRef> known) {
  SpellingSuggestion suggestion(given);
  for (StringRef name : known)
    suggestion.consider(name);
  std::string choices = known.empty() ? "there are none"
                        : known.size() == 1
                            ? "expected " + known.front().str()
                            : "expected one of " + llvm::join(known, ", ");
  return llvm::createStringError("unknown " + kind + " '" + given + "'; " +
                                 choices + suggestion.format());
}

static llvm::Expected<const Library &> lookupLibrary(MLIRContext *context,
                                                     StringRef name) {
  SmallVector<StringRef> known;
  for (const auto &library : getExtensions(context).libraries) {
    if (library->getName().equals_insensitive(name))
      return *library;
    known.push_back(library->getName());
  }
  return makeUnknownNameError("library", name, known);
}

LogicalResult kin::addLibrary(MLIRContext *context,
                              std::unique_ptr<Library> library) {
  if (!llvm::errorToBool(
          lookupLibrary(context, library->getName()).takeError()))
    return emitError(UnknownLoc::get(context), "library '")
           << library->getName() << "' already exists";
  getExtensions(context).libraries.push_back(std::move(library));
  return success();
}

//===----------------------------------------------------------------------===//
// DescriptorType
//===----------------------------------------------------------------------===//

/// Forgets the case of strings and the width of integers.
static DictionaryAttr simplify(DictionaryAttr fields) {
  Builder b(fields.getContext());
  NamedAttrList simple;
  for (NamedAttribute field : fields) {
    Attribute value = field.getValue();
    if (auto text = dyn_cast<StringAttr>(value)) {
      value = b.getStringAttr(text.getValue().lower());
    } else if (auto nested = dyn_cast<DictionaryAttr>(value)) {
      value = simplify(nested);
    } else if (auto integer = dyn_cast<IntegerAttr>(value);
               integer && !isa<BoolAttr>(value)) {
      APSInt number(integer.getValue(), integer.getType().isUnsignedInteger());
      if (number.isRepresentableByInt64())
        value = b.getI64IntegerAttr(number.getExtValue());
    }
    simple.append(field.getName(), value);
  }
  return simple.getDictionary(b.getContext());
}

static llvm::Expected<DictionaryAttr> normalize(const Library &library,
                                                DictionaryAttr fields) {
  for (NamedAttribute field : fields)
    if (!llvm::is_contained(library.getFields(), field.getName().strref()))
      return makeUnknownNameError(
          library.getName() + " field", field.getName(),
          llvm::to_vector_of<StringRef>(library.getFields()));
  return library.normalize(simplify(fields));
}

llvm::Expected<DescriptorType> kin::getDescriptor(StringRef name,
                                                  DictionaryAttr fields) {
  MLIRContext *context = fields.getContext();
  llvm::Expected<const Library &> library = lookupLibrary(context, name);
  if (!library)
    return library.takeError();
  llvm::Expected<DictionaryAttr> normal = normalize(*library, fields);
  if (!normal)
    return normal.takeError();
  return DescriptorType::get(
      context, StringAttr::get(context, library->getName()), *normal);
}

Type DescriptorType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  StringAttr library;
  DictionaryAttr fields;
  if (parser.parseLess() || parser.parseAttribute(library) ||
      parser.parseComma() || parser.parseAttribute(fields) ||
      parser.parseGreater())
    return {};
  llvm::Expected<DescriptorType> type = getDescriptor(library, fields);
  if (type)
    return *type;
  parser.emitError(loc, llvm::toString(type.takeError()));
  return {};
}

void DescriptorType::print(AsmPrinter &printer) const {
  printer << '<' << getLibrary() << ", " << getFields() << '>';
}

LogicalResult
DescriptorType::verify(function_ref<InFlightDiagnostic()> emitError,
                       StringAttr name, DictionaryAttr fields) {
  llvm::Expected<const Library &> library =
      lookupLibrary(name.getContext(), name);
  if (!library)
    return emitError() << llvm::toString(library.takeError());
  // Substituting a type variable cannot fail, but may give fields that the
  // library refuses. A query or a call says so.
  std::optional<DictionaryAttr> normal =
      llvm::expectedToOptional(normalize(*library, fields));
  if (library->getName() != name || normal.value_or(fields) != fields)
    return emitError() << "a descriptor must be normalized; use getDescriptor";
  return success();
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

/// The library of `descriptor`, if it accepts the fields and knows `key`.
static llvm::Expected<const Library &> checkQuery(DescriptorType descriptor,
                                                  StringRef key) {
  const Library &library = llvm::cantFail(
      lookupLibrary(descriptor.getContext(), descriptor.getLibrary()));
  if (llvm::Error error =
          normalize(library, descriptor.getFields()).takeError())
    return error;
  auto known = llvm::to_vector_of<StringRef>(library.getFields());
  llvm::append_range(known, library.getProperties());
  if (!llvm::is_contained(known, key))
    return makeUnknownNameError(library.getName() + " query", key, known);
  return library;
}

llvm::Expected<Attribute> kin::queryDescriptor(DescriptorType descriptor,
                                               StringRef key,
                                               const HardwareNode *hardware) {
  std::string name = key.lower();
  llvm::Expected<const Library &> library = checkQuery(descriptor, name);
  if (!library)
    return library.takeError();
  Attribute answer = descriptor.getFields().get(name);
  if (!answer)
    answer = library->query(descriptor.getFields(), name, hardware);
  if (!answer)
    return llvm::createStringError("this descriptor has no '" + name + "'");
  return answer;
}

LogicalResult QueryOp::verify() {
  if (getResults().empty())
    return emitOpError("needs at least one result");
  if (auto descriptor = dyn_cast<DescriptorType>(getSource().getType()))
    if (llvm::Error error =
            checkQuery(descriptor, getKey().lower()).takeError())
      return emitError(llvm::toString(std::move(error)));
  return success();
}
