//===- Hazards.cpp - Text that crashes upstream's reader ------------------===//

#include "Source/Nesting.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::kin;

/// The parser makes a list with an entry for each element of some vectors.
static constexpr uint64_t kMaxVectorElements = 1 << 24;

/// Whether `c` may be in a keyword, or in a name with its sigil.
static bool isInWord(char c) {
  return llvm::isAlnum(c) || StringRef("_.$%@^#!").contains(c);
}

/// Consumes dimensions, and returns the product of the static ones.
static uint64_t consumeShape(StringRef &rest) {
  for (uint64_t count = 1;;) {
    rest = rest.ltrim(" \t\r\n[]?*x");
    uint64_t size = 0;
    if (rest.consumeInteger(10, size))
      return count;
    count = llvm::SaturatingMultiply(count, size);
  }
}

/// Whether `rest` starts with a list of integers. One with a comment may be.
static bool startsWithIntegers(StringRef rest) {
  StringRef list = rest.take_front(rest.find(']')).trim();
  if (list.contains("//"))
    return true;
  if (!list.consume_front("["))
    return false;
  return list.empty() ||
         llvm::all_of(llvm::split(list, ','), [](StringRef item) {
           int64_t number = 0;
           item = item.trim();
           return !item.getAsInteger(item.starts_with("0x") ? 0 : 10, number);
         });
}

StringRef kin::explainHazard(StringRef before, StringRef rest) {
  // Upstream reads such a name, but prints it as text that it cannot read.
  if (rest.starts_with("@\"\""))
    return "a symbol cannot have an empty name";
  // A linalg op has such a list after its operands.
  if (rest.consume_front("=")) {
    for (StringRef keyword : {"dimensions", "permutation"})
      if (StringRef start = before.rtrim(); start.consume_back(keyword) &&
                                            start.rtrim().ends_with(")") &&
                                            !startsWithIntegers(rest))
        return "expected a list of 64-bit integers, such as [0, 1]";
    return {};
  }
  if (!rest.consume_front("<"))
    return {};
  auto follows = [&](StringRef keyword) {
    StringRef start = before.rtrim();
    return start.consume_back(keyword) &&
           (start.empty() || !isInWord(start.back()));
  };
  if (follows("array") && rest.ltrim().take_while(isInWord) == "index")
    return "a dense array cannot hold 'index'; use 'i64'";
  if (!follows("memref") && !follows("tensor") && !follows("vector"))
    return {};
  uint64_t count = consumeShape(rest);
  if (count > kMaxVectorElements && follows("vector"))
    return "a vector cannot have more than 16777216 elements";
  if (count > INT64_MAX)
    return "the number of elements in this shape overflows";
  if (llvm::is_contained({"i0", "si0", "ui0"}, rest.take_while(isInWord)))
    return "an element cannot be an integer of 0 bits";
  return {};
}
