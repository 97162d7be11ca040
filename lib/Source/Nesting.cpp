//===- Nesting.cpp - Finding what is nested too deeply --------------------===//
//
// Upstream's parser recurses once for each level of nesting, and never checks
// its stack. So the text is scanned first. An alias counts as deep as its
// definition: after `#a = [[1]]`, the text `[#a]` is three levels deep.
//
//===----------------------------------------------------------------------===//

#include "Source/Nesting.h"

#include "kin/Source/Source.h"

using namespace mlir;
using namespace mlir::kin;

/// An affine expression nests with each operator, and needs no brackets to. A
/// level takes much less stack than a region does.
static constexpr size_t kMaxAffineOperators = 4096;

namespace {
/// Follows the brackets of MLIR text, without recursion.
class BracketScanner {
public:
  /// Consumes a token of `rest`, and returns the depth that it reaches.
  size_t advance(StringRef &rest);
  /// Those since the last character that no affine expression holds.
  size_t getNumOperators() const { return numOperators; }

private:
  size_t consumeAlias(StringRef &rest);
  void endDefinition();

  SmallVector<char, 64> open;
  llvm::StringMap<size_t> aliasDepths;
  /// The alias that is being defined, and the depth that it has so far.
  StringRef defined;
  size_t definedDepth = 0;
  size_t numOperators = 0;
};
} // namespace

/// The length of the string that starts `text`, which its line may cut short.
static size_t measureString(StringRef text) {
  // A model's weights are long strings, which memchr crosses quickly.
  StringRef plain = text.drop_front().split('"').first;
  size_t i = 1 + plain.split('\\').first.split('\n').first.size();
  while (i < text.size() && text[i] != '"' && text[i] != '\n')
    i += text[i] == '\\' ? 2 : 1;
  return i + 1;
}

static bool startsWithAffineKeyword(StringRef text) {
  return (text.consume_front("ceildiv") || text.consume_front("floordiv") ||
          text.consume_front("mod")) &&
         (text.empty() || !llvm::isAlnum(text.front()));
}

void BracketScanner::endDefinition() {
  if (!defined.empty())
    aliasDepths[defined] = definedDepth;
  defined = {};
  definedDepth = 0;
}

/// Returns the depth of the alias if this is a use of it.
size_t BracketScanner::consumeAlias(StringRef &rest) {
  StringRef name = rest.take_front(rest.find_if_not(
      [](char c) { return llvm::isAlnum(c) || StringRef("$._-").contains(c); },
      1));
  rest = rest.drop_front(name.size());
  if (!open.empty() || !rest.ltrim().starts_with("="))
    return aliasDepths.lookup(name);
  endDefinition();
  defined = name;
  rest = rest.ltrim().drop_front().ltrim();
  return 0;
}

size_t BracketScanner::advance(StringRef &rest) {
  size_t length = 1, inner = 0;
  switch (rest.front()) {
  case '"':
    length = measureString(rest);
    break;
  case '/':
    if (rest.starts_with("//"))
      length = rest.find_first_of("\r\n");
    break;
  case '-':
    length += rest.starts_with("->");
    numOperators += length == 1;
    break;
  case '+':
  case '*':
    ++numOperators;
    break;
  case 'c':
  case 'f':
  case 'm':
    numOperators += startsWithAffineKeyword(rest);
    break;
  case ',':
  case ':':
  case '=':
    numOperators = 0;
    break;
  case '#':
  case '!':
    length = 0;
    inner = consumeAlias(rest);
    break;
  case '\n':
    if (open.empty())
      endDefinition();
    break;
  case '<':
  case '(':
  case '[':
  case '{':
    open.push_back(rest.front());
    break;
  case '>':
    if (!open.empty() && open.back() == '<')
      open.pop_back();
    break;
  case ')':
  case ']':
  case '}':
    // A `<` that is still open was a comparison, as in an affine set.
    while (!open.empty() && open.pop_back_val() == '<')
      continue;
    break;
  default:
    break;
  }
  rest = rest.substr(length);
  definedDepth = std::max(definedDepth, open.size() + inner);
  return open.size() + inner;
}

std::string kin::describeDeepNesting() {
  return "nesting is deeper than the limit of " + std::to_string(kMaxNesting);
}

static UnsafeText locateEnd(StringRef text, std::string message) {
  size_t lineStart = text.rfind('\n') + 1;
  return {text.count('\n') + 1, text.size() - lineStart + 1,
          std::move(message)};
}

std::optional<UnsafeText> kin::findUnsafeText(StringRef text) {
  BracketScanner scanner;
  for (StringRef rest = text; !rest.empty();) {
    StringRef before = text.drop_back(rest.size());
    if (StringRef hazard = explainHazard(before, rest); !hazard.empty())
      return locateEnd(before, hazard.str());
    if (scanner.advance(rest) > kMaxNesting)
      return locateEnd(before, describeDeepNesting());
    if (scanner.getNumOperators() > kMaxAffineOperators)
      return locateEnd(
          before, "an affine expression has more operators than the limit of " +
                      std::to_string(kMaxAffineOperators));
  }
  return std::nullopt;
}

Operation *kin::findDeepOp(Operation *root) {
  SmallVector<std::pair<Operation *, unsigned>> pending = {{root, 0}};
  while (!pending.empty()) {
    auto [op, depth] = pending.pop_back_val();
    if (depth > kMaxNesting)
      return op;
    for (Region &region : op->getRegions())
      for (Operation &child : region.getOps())
        if (child.getNumRegions() > 0)
          pending.emplace_back(&child, depth + 1);
  }
  return nullptr;
}

void kin::clearRegions(Operation *root) {
  SmallVector<Region *> regions(llvm::make_pointer_range(root->getRegions()));
  for (size_t next = 0; next < regions.size(); ++next)
    for (Operation &op : regions[next]->getOps())
      llvm::append_range(regions, llvm::make_pointer_range(op.getRegions()));
  for (Region *region : llvm::reverse(regions)) {
    region->dropAllReferences();
    region->getBlocks().clear();
  }
}
