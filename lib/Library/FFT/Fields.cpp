//===- Fields.cpp - Between a plan and the fields of a descriptor ---------===//

#include "Library/FFT/Plan.h"

#include "Dispatch/Report.h"
#include "kin/Dialect/Library.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

// In the order of their enums.
static constexpr StringRef kKinds[] = {"c2c", "r2c", "c2r"};
static constexpr StringRef kDirections[] = {"forward", "inverse"};
static constexpr StringRef kExecutions[] = {"thread", "block"};
static constexpr StringRef kLayouts[] = {"natural", "packed", "full"};
static constexpr StringRef kRealModes[] = {"normal", "folded"};

static constexpr int64_t kOldestSM = 70;
static constexpr int64_t kNewestSM = 199;

namespace {
/// Fills a plan in, and keeps the first thing that is wrong.
class FieldReader {
public:
  explicit FieldReader(DictionaryAttr fields) : fields(fields) {}

  llvm::Expected<Plan> read();

private:
  template <typename... Parts>
  void fail(const Parts &...parts) {
    if (problem.empty())
      problem = concat(parts...);
  }
  /// Says what `name` must be, and what `value` is instead.
  void expect(StringRef name, Attribute value, const Twine &what);

  int64_t readInteger(StringRef name, int64_t least, int64_t most,
                      StringRef context);
  template <typename Enum>
  Enum readChoice(DictionaryAttr from, StringRef name,
                  ArrayRef<StringRef> choices);
  void readPrecision();
  void readDirection();
  void readRealOptions();
  void readSM();
  void readThreadTunings();
  void readBlockTunings();

  DictionaryAttr fields;
  Plan plan;
  std::string problem;
};
} // namespace

void FieldReader::expect(StringRef name, Attribute value, const Twine &what) {
  if (!value)
    return fail("an fft needs the field '", name, "', which is ", what);
  std::string text;
  llvm::raw_string_ostream os(text);
  value.print(os, /*elideType=*/isa<IntegerAttr>(value));
  fail("'", name, "' must be ", what, ", not ", text);
}

static std::optional<int64_t> getInteger(Attribute value) {
  auto integer = dyn_cast_if_present<IntegerAttr>(value);
  if (!integer || !integer.getType().isSignlessInteger(64))
    return std::nullopt;
  return integer.getInt();
}

int64_t FieldReader::readInteger(StringRef name, int64_t least, int64_t most,
                                 StringRef context) {
  std::optional<int64_t> number = getInteger(fields.get(name));
  if (number && *number >= least && *number <= most)
    return *number;
  expect(name, fields.get(name),
         least == most
             ? concat(least, context)
             : concat("an integer from ", least, " to ", most, context));
  return least;
}

template <typename Enum>
Enum FieldReader::readChoice(DictionaryAttr from, StringRef name,
                             ArrayRef<StringRef> choices) {
  auto text = from.getAs<StringAttr>(name);
  if (!text)
    expect(name, from.get(name),
           "one of \"" + llvm::join(choices, "\", \"") + "\"");
  else if (const StringRef *found = llvm::find(choices, text.getValue());
           found != choices.end())
    return static_cast<Enum>(found - choices.begin());
  else
    fail(llvm::toString(makeUnknownNameError(name, text, choices)));
  return {};
}

void FieldReader::readPrecision() {
  Builder b(fields.getContext());
  Attribute value = fields.get("precision");
  Type type;
  if (auto given = dyn_cast_if_present<TypeAttr>(value))
    type = given.getValue();
  else if (auto name = dyn_cast_if_present<StringAttr>(value))
    type = llvm::StringSwitch<Type>(name)
               .Cases({"f32", "float32"}, b.getF32Type())
               .Cases({"f64", "float64"}, b.getF64Type())
               .Default(nullptr);
  if (!isa_and_present<Float32Type, Float64Type, VarType, RealType>(type))
    expect("precision", value, "f32 or f64");
  plan.precision = type;
}

void FieldReader::readDirection() {
  Direction implied =
      plan.kind == Kind::C2R ? Direction::Inverse : Direction::Forward;
  plan.direction = plan.kind == Kind::C2C || fields.contains("direction")
                       ? readChoice<Direction>(fields, "direction", kDirections)
                       : implied;
  if (plan.kind != Kind::C2C && plan.direction != implied)
    expect("direction", fields.get("direction"),
           "\"" + kDirections[llvm::to_underlying(implied)] + "\" for " +
               kKinds[llvm::to_underlying(plan.kind)]);
}

void FieldReader::readRealOptions() {
  Attribute value = fields.get("real_fft_options");
  if (!value)
    return;
  if (plan.kind == Kind::C2C)
    return fail("'real_fft_options' is for r2c and c2r, not c2c");
  auto options = dyn_cast<DictionaryAttr>(value);
  if (!options)
    return expect("real_fft_options", value,
                  "a dictionary of complex_layout and real_mode");
  for (NamedAttribute option : options) {
    StringRef name = option.getName();
    if (name == "complex_layout")
      plan.layout = readChoice<ComplexLayout>(options, name, kLayouts);
    else if (name == "real_mode")
      plan.realMode = readChoice<RealMode>(options, name, kRealModes);
    else
      fail(llvm::toString(makeUnknownNameError(
          "real fft option", name, {"complex_layout", "real_mode"})));
  }
  if (plan.size % 2 == 0)
    return;
  if (plan.layout == ComplexLayout::Packed)
    expect("complex_layout", options.get("complex_layout"),
           "\"natural\" or \"full\" for an odd size");
  if (plan.isFolded())
    expect("real_mode", options.get("real_mode"), "\"normal\" for an odd size");
}

void FieldReader::readSM() {
  Attribute value = fields.get("sm");
  if (!value)
    return;
  StringRef name;
  if (auto hardware = dyn_cast<HardwareAttr>(value))
    name = hardware.getName();
  else if (auto text = dyn_cast<StringAttr>(value))
    name = text;
  if (!name.consume_front("sm_") || name.getAsInteger(10, plan.sm))
    plan.sm = getInteger(value).value_or(0);
  // cuFFTDx itself writes 900.
  if (plan.sm > kNewestSM && plan.sm % 10 == 0)
    plan.sm /= 10;
  if (plan.sm < kOldestSM || plan.sm > kNewestSM)
    expect("sm", value, "a compute capability of 70 or more, such as 90");
}

/// Whether the tuning `value` is the user's own choice.
static bool isChosen(Attribute value) {
  auto text = dyn_cast_if_present<StringAttr>(value);
  return value && !(text && text == "suggested");
}

void FieldReader::readThreadTunings() {
  plan.elementsPerThread = plan.size;
  StringRef context = " for thread execution";
  if (isChosen(fields.get("ffts_per_block")))
    readInteger("ffts_per_block", 1, 1, context);
  if (isChosen(fields.get("elements_per_thread")))
    readInteger("elements_per_thread", plan.size, plan.size, context);
}

void FieldReader::readBlockTunings() {
  Attribute batch = fields.get("ffts_per_block");
  if (isChosen(batch)) {
    int64_t fewestItems = kMaxItems;
    for (int64_t count : getValidElementsPerThread(plan.size, 1))
      fewestItems = std::min(fewestItems, getStride(plan.size, count));
    plan.fftsPerBlock =
        readInteger("ffts_per_block", 1, kMaxItems / fewestItems,
                    concat(" for size ", plan.size));
  }

  Attribute count = fields.get("elements_per_thread");
  plan.elementsPerThread =
      isChosen(count) ? getInteger(count).value_or(0)
                      : chooseElementsPerThread(plan.size, plan.fftsPerBlock);
  SmallVector<int64_t> valid =
      getValidElementsPerThread(plan.size, plan.fftsPerBlock);
  if (!llvm::is_contained(valid, plan.elementsPerThread))
    return expect(
        "elements_per_thread", count,
        concat("one of ",
               llvm::join(llvm::map_range(valid, concat<int64_t>), ", "),
               " for size ", plan.size, " and ffts_per_block ",
               plan.fftsPerBlock));
  if (batch && !isChosen(batch))
    plan.fftsPerBlock = suggestBatch(plan.size, plan.elementsPerThread);
}

llvm::Expected<Plan> FieldReader::read() {
  plan.execution = readChoice<Execution>(fields, "execution", kExecutions);
  plan.size =
      plan.isBlock()
          ? readInteger("size", 2, kLargestSize, " for block execution")
          : readInteger("size", 2, kMaxPerItem, " for thread execution");
  readPrecision();
  plan.kind = readChoice<Kind>(fields, "fft_type", kKinds);
  readDirection();
  readRealOptions();
  readSM();
  if (plan.isBlock())
    readBlockTunings();
  else
    readThreadTunings();
  if (!problem.empty())
    return llvm::createStringError(problem);
  return plan;
}

llvm::Expected<Plan> Plan::read(DictionaryAttr fields) {
  return FieldReader(fields).read();
}

DictionaryAttr Plan::write() const {
  Builder b(precision.getContext());
  auto spell = [&](ArrayRef<StringRef> names, auto value) {
    return b.getStringAttr(names[llvm::to_underlying(value)]);
  };
  NamedAttrList fields;
  fields.set("size", b.getI64IntegerAttr(size));
  fields.set("precision", TypeAttr::get(precision));
  fields.set("fft_type", spell(kKinds, kind));
  fields.set("direction", spell(kDirections, direction));
  fields.set("execution", spell(kExecutions, execution));
  if (sm != 0)
    fields.set("sm", b.getI64IntegerAttr(sm));
  if (isBlock()) {
    fields.set("ffts_per_block", b.getI64IntegerAttr(fftsPerBlock));
    fields.set("elements_per_thread", b.getI64IntegerAttr(elementsPerThread));
  }
  if (kind != Kind::C2C)
    fields.set(
        "real_fft_options",
        b.getDictionaryAttr({{"complex_layout", spell(kLayouts, layout)},
                             {"real_mode", spell(kRealModes, realMode)}}));
  return fields.getDictionary(b.getContext());
}
