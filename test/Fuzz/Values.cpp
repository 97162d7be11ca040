//===- Values.cpp - The targets that read an entry's arguments ------------===//

#include "Mutations.h"
#include "Target.h"

#include "Execution/Values/Npy.h"
#include "Execution/Values/Text.h"
#include "mlir/AsmParser/AsmParser.h"

using namespace mlir;
using namespace mlir::kin;
using fuzz::require;
using llvm::Expected;

namespace {
struct Example {
  StringLiteral type, text;
};
} // namespace

/// Each input is tried as each of these types.
static constexpr Example kExamples[] = {
    {"i1", "true"},
    {"si8", "-128"},
    {"i100", "+123456789012345678901234567890"},
    {"bf16", "1e-3"},
    {"complex<f32>", "(1.5 - 2e3j)"},
    {"vector<2x2xui16>", "[[1, 2], [3, 65535], ]"},
    {"memref<?xi1>", "[false, 1]"},
    {"memref<?x3x?xindex>", "[]"},
    {"memref<?xvector<2xf32>>", "[[inf, nan], [-0, .5]]"},
    {"memref<*xf16>", "[[[65504], [6e-8]]]"},
    {"memref<*xf64>", "[[1.7976931348623157e308, 0.1], [5e-324, 2]]"},
    {"memref<*xcomplex<f64>>", "[1+2j, -infj]"}};

static std::string formatText(const HostArray &array) {
  std::string text;
  llvm::raw_string_ostream os(text);
  printText(array, os);
  return text;
}

static std::string formatNpy(const HostArray &array) {
  std::string file;
  llvm::raw_string_ostream os(file);
  writeNpy(array, os);
  return file;
}

namespace {
class ValueTarget : public fuzz::Target {
public:
  ValueTarget() {
    for (const Example &example : kExamples)
      types.push_back(
          cantFail(ValueType::get(parseType(example.type, &context))));
  }

  bool run(StringRef input) override;
  std::vector<std::string> getSeeds() override;

private:
  virtual bool canWrite(ValueType type) const { return true; }
  virtual Expected<HostArray> read(StringRef input, ValueType type) const = 0;
  virtual std::string write(const HostArray &array) const = 0;

  MLIRContext context{MLIRContext::Threading::DISABLED};
  std::vector<ValueType> types;
};

class InputTarget : public ValueTarget {
  std::string mutate(StringRef input, uint32_t seed) const override {
    return fuzz::mutateTokens(input, seed);
  }
  Expected<HostArray> read(StringRef input, ValueType type) const override {
    return parseText(input, type);
  }
  std::string write(const HostArray &array) const override {
    return formatText(array);
  }
};

class NpyTarget : public ValueTarget {
  std::string mutate(StringRef input, uint32_t seed) const override;
  bool canWrite(ValueType type) const override {
    return !errorToBool(checkNpyType(type.getScalarType()));
  }
  Expected<HostArray> read(StringRef input, ValueType type) const override {
    return readNpy(llvm::MemoryBufferRef(input, "input"), type);
  }
  std::string write(const HostArray &array) const override {
    return formatNpy(array);
  }
};
} // namespace

bool ValueTarget::run(StringRef input) {
  bool isAccepted = false;
  for (ValueType type : types) {
    Expected<HostArray> array = read(input, type);
    if (!array) {
      require(!toString(array.takeError()).empty(), "a refusal has a reason");
      continue;
    }
    isAccepted = true;
    std::string written = write(*array);
    Expected<HostArray> copy = read(written, type);
    require(copy && copy->getShape() == array->getShape() &&
                write(*copy) == written,
            "what is written reads back the same");
  }
  return isAccepted;
}

std::vector<std::string> ValueTarget::getSeeds() {
  std::vector<std::string> seeds;
  for (auto [example, type] : llvm::zip_equal(kExamples, types))
    if (canWrite(type))
      seeds.push_back(write(cantFail(parseText(example.text, type))));
  return seeds;
}

std::string NpyTarget::mutate(StringRef input, uint32_t seed) const {
  size_t start = input.find('{'), end = input.find('\n', start);
  if (seed % 2 == 0 || end == StringRef::npos)
    return fuzz::mutateBytes(input, seed);
  // The header keeps its length, which the file states.
  std::string header = fuzz::mutateTokens(input.slice(start, end), seed);
  header.resize(end - start, ' ');
  return (input.take_front(start) + header + input.drop_front(end)).str();
}

std::unique_ptr<fuzz::Target> fuzz::createInputTarget() {
  return std::make_unique<InputTarget>();
}

std::unique_ptr<fuzz::Target> fuzz::createNpyTarget() {
  return std::make_unique<NpyTarget>();
}
