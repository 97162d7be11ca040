//===- Naming.cpp - Mangled names for instances ---------------------------===//

#include "Dispatch/Naming.h"

#include "Dispatch/Report.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::kin;

/// How much of a name its argument types may take.
static constexpr size_t kMaxTypesLength = 40;
static constexpr unsigned kHashDigits = 8;

std::string kin::hashToHex(StringRef text) {
  return llvm::utohexstr(llvm::Lo_32(llvm::xxh3_64bits(text)),
                         /*LowerCase=*/true, kHashDigits);
}

std::string kin::addTag(StringRef name, StringRef tag) {
  return (name + "__" + tag).str();
}

std::string kin::describeCallee(Attribute callee) {
  auto symbol = dyn_cast<FlatSymbolRefAttr>(callee);
  if (!symbol)
    return formatCallee(callee);
  auto [name, tag] = symbol.getValue().rsplit("__");
  bool isTagged = !name.empty() && tag.size() == kHashDigits &&
                  llvm::all_of(tag, llvm::isHexDigit);
  return concat(isTagged ? FlatSymbolRefAttr::get(callee.getContext(), name)
                         : symbol);
}

/// Keeps the letters and digits, in words, since some assemblers take no more.
static std::string toIdentifier(StringRef text) {
  std::string result;
  for (char c : text) {
    if (llvm::isAlnum(c))
      result += c;
    else if (c == '?')
      result += 'D';
    else if (!result.empty() && result.back() != '_')
      result += '_';
  }
  return result.empty() || result.back() == '_' ? result : result + '_';
}

std::string NameMangler::getName(Attribute callee, const HardwareNode &hardware,
                                 FunctionType type, StringRef identity) {
  auto &[whole, brief] = typeTexts[type];
  if (whole.empty()) {
    whole = concat(type);
    auto distinct =
        llvm::SmallSetVector<Type, 4>(llvm::from_range, type.getInputs());
    distinct.remove_if(llvm::IsaPred<ItemType, DescriptorType>);
    brief =
        toIdentifier(llvm::join(llvm::map_range(distinct, concat<Type>), " ")
                         .substr(0, kMaxTypesLength));
  }
  auto op = dyn_cast<OpNameAttr>(callee);
  StringRef name =
      op ? op.getName() : cast<FlatSymbolRefAttr>(callee).getValue();
  std::string stem = toIdentifier(name);
  if (stem.empty() || llvm::isDigit(stem.front()))
    stem.insert(0, "_");
  return concat(stem, hardware.getName(), "_", brief,
                hashToHex(concat(op ? "op " : "function ", name, " ",
                                 hardware.getName(), whole, identity)));
}

const std::string &NameMangler::getIdentity(Overload overload) {
  std::string &identity = identities[overload];
  if (!identity.empty())
    return identity;
  llvm::raw_string_ostream os(identity);
  os << overload.getHardwareAttr().getName() << overload.getFunctionType()
     << overload.getSignedPriority();
  for (Attribute part : {Attribute(overload.getBoundsAttr()),
                         Attribute(overload.getMatchingAttr()),
                         Attribute(overload.getGuardAttr()),
                         overload->getAttr(KinDialect::kProvidedAttrName)})
    if (part)
      os << ' ' << part;
  return identity;
}
