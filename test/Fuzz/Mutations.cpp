//===- Mutations.cpp - Small random changes to an input -------------------===//

#include "Mutations.h"

#include <random>

using namespace mlir;
using namespace mlir::kin;

/// Words that can often stand in for one another.
static constexpr StringLiteral kFamilies[] = {
    "f16 bf16 f32 f64 f128 f8E5M2",
    "i1 i7 i8 i32 i64 i128 index si32 ui8 f32 complex<f32> vector<4xf32>",
    "generic cpu x86_64_v3 x86_64_v4 aarch64 gpu cuda sm_90 gfx90a spirv dpu",
    "global local group",
    "ins outs",
    "item nd_item",
    "alloc alloca",
    "overload intrinsic",
    "retain release",
    "checked trusted",
    "parallel reduction",
    "addf subf mulf divf remf maximumf minnumf maxnumf",
    "addi subi muli divsi remui floordivsi andi shli maxsi",
    "sin exp log1p erf sqrt floor absf tanh",
    "true false True False",
    "memref tensor vector"};

static constexpr StringLiteral kNumbers =
    "0 1 2 3 4 7 16 33 513 -1 ? 4294967296 9223372036854775807 "
    "-9223372036854775808 18446744073709551616";
static constexpr StringLiteral kOddTokens =
    "( ) [ ] { } < > , : = - + . * ' \" -> e j inf nan 1e999 \"\" @\"\" on "
    "next";

/// What a line can be put inside.
static constexpr StringLiteral kRegions[] = {
    "scf.if %true {", "scf.for %i = %zero to %two step %one {",
    "affine.for %i = 0 to 2 {", "scf.forall (%i) in (2) {",
    "scf.parallel (%i) = (%zero) to (%two) step (%one) {"};
static constexpr StringLiteral kRegionOperands =
    "%true = arith.constant true\n%zero = arith.constant 0 : index\n"
    "%one = arith.constant 1 : index\n%two = arith.constant 2 : index\n";

using Pieces = std::vector<std::string>;

namespace {
/// The standard distributions differ between libraries, so none is used.
class Random {
public:
  explicit Random(uint32_t seed) : engine(seed) {}

  size_t below(size_t bound) { return engine() % bound; }
  /// A position within a few pieces of `position`.
  size_t near(size_t position, size_t reach, size_t size) {
    size_t first = position - std::min(position, reach);
    return first + below(std::min(position + reach + 1, size) - first);
  }
  std::string pickWord(StringRef words) {
    auto all = llvm::to_vector(llvm::split(words, ' '));
    return all[below(all.size())].str();
  }

private:
  std::mt19937 engine;
};
} // namespace

/// The length of the token that starts `text`. The `x` of a shape is one.
static size_t measureToken(StringRef text, bool isInShape) {
  auto span = [&](auto belongs) { return text.find_if_not(belongs, 1); };
  if (llvm::isDigit(text[0]))
    return span([](char c) { return llvm::isDigit(c) || c == '.'; });
  if (llvm::isSpace(text[0]))
    return span(llvm::isSpace);
  if (text[0] == '%' || text[0] == '@' ||
      (llvm::isAlpha(text[0]) && !(isInShape && text[0] == 'x')))
    return span([](char c) { return llvm::isAlnum(c) || c == '_'; });
  return 1;
}

static Pieces splitTokens(StringRef text) {
  Pieces tokens;
  for (bool isInShape = false; !text.empty();) {
    StringRef token = text.take_front(measureToken(text, isInShape));
    tokens.push_back(token.str());
    text = text.drop_front(token.size());
    isInShape = llvm::isDigit(token[0]) || token == "?" || token == "*";
  }
  return tokens;
}

/// Drops, repeats or moves a few neighbours.
static void rearrange(Pieces &pieces, Random &random) {
  size_t at = random.below(pieces.size());
  size_t count = std::min(1 + random.below(3), pieces.size() - at);
  Pieces span(pieces.begin() + at, pieces.begin() + at + count);
  size_t choice = random.below(3);
  if (choice != 0)
    pieces.erase(pieces.begin() + at, pieces.begin() + at + count);
  if (choice != 1)
    pieces.insert(pieces.begin() + random.near(at, 6, pieces.size() + 1),
                  span.begin(), span.end());
}

/// Another token of the same kind as the one at `at`; empty if it has no kind.
static std::string pickRelative(const Pieces &tokens, size_t at,
                                Random &random) {
  StringRef token = tokens[at];
  if (llvm::isDigit(token[0]) || token == "?")
    return random.pickWord(kNumbers) + (token.contains('.') ? ".0" : "");
  if (token[0] == '%' || token[0] == '@') {
    const std::string &other =
        tokens[random.near(at, token[0] == '%' ? 100 : 2000, tokens.size())];
    return other[0] == token[0] ? other : "";
  }
  SmallVector<StringRef> families;
  for (StringRef family : kFamilies)
    if (llvm::is_contained(llvm::split(family, ' '), token))
      families.push_back(family);
  return families.empty()
             ? ""
             : random.pickWord(families[random.below(families.size())]);
}

/// Replaces a token with one of its kind, there or wherever it stands.
static void substitute(Pieces &tokens, Random &random) {
  constexpr unsigned kAttempts = 200;
  for (unsigned attempt = 0; attempt < kAttempts; ++attempt) {
    size_t at = random.below(tokens.size());
    std::string old = tokens[at], relative = pickRelative(tokens, at, random);
    if (relative.empty() || relative == old)
      continue;
    if (old[0] != '%' && old[0] != '@' && random.below(3) != 0)
      llvm::replace(tokens, old, relative);
    tokens[at] = relative;
    return;
  }
}

static void putInRegion(Pieces &lines, Random &random) {
  size_t first = random.below(lines.size());
  size_t last = std::min(first + random.below(3), lines.size() - 1);
  std::string start =
      (kRegionOperands + kRegions[random.below(std::size(kRegions))]).str();
  // The new values must not take a name that is in use.
  std::string prefix = "%m" + std::to_string(random.below(10000));
  lines[first].insert(0, llvm::join(llvm::split(start, '%'), prefix) + "\n");
  lines[last] += "\n}";
}

std::string fuzz::mutateBytes(StringRef input, uint32_t seed) {
  Random random(seed);
  std::string bytes = input.empty() ? " " : input.str();
  size_t at = random.below(bytes.size());
  switch (random.below(5)) {
  case 0:
    return bytes.erase(at, 1 + random.below(8));
  case 1:
    return bytes.insert(at, bytes.substr(at, 1 + random.below(8)));
  case 2:
    return bytes.erase(at);
  default:
    bytes[at] = static_cast<char>(random.below(256));
    return bytes;
  }
}

std::string fuzz::mutateTokens(StringRef input, uint32_t seed) {
  Random random(seed);
  Pieces tokens = splitTokens(input.empty() ? " " : input);
  std::string &token = tokens[random.below(tokens.size())];
  switch (random.below(5)) {
  case 0:
    token = random.pickWord(kOddTokens) + (random.below(2) ? token : "");
    break;
  case 1:
    token = tokens[random.below(tokens.size())];
    break;
  case 2:
    substitute(tokens, random);
    break;
  default:
    rearrange(tokens, random);
  }
  return llvm::join(tokens, "");
}

std::string fuzz::mutateProgram(StringRef input, uint32_t seed) {
  Random random(seed);
  size_t choice = random.below(5);
  if (choice > 1 && !input.empty()) {
    Pieces tokens = splitTokens(input);
    substitute(tokens, random);
    return llvm::join(tokens, "");
  }
  Pieces lines;
  for (StringRef line : llvm::split(input, '\n'))
    lines.push_back(line.str());
  if (choice == 0)
    putInRegion(lines, random);
  else
    rearrange(lines, random);
  return llvm::join(lines, "\n");
}
