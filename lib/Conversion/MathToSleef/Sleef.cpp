//===- Sleef.cpp - Calls to SLEEF's deterministic functions ---------------===//

#include "Conversion/MathToSleef/Sleef.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace mlir;
using namespace mlir::kin::hostmath;

std::optional<Sleef> Sleef::get(const HardwareNode &cpu, SymbolTable &symbols) {
  Sleef sleef(symbols, cpu.has(Capability::FusedMultiplyAdd));
  llvm::Triple triple(cpu.getTriple());
  if (triple.getArch() == llvm::Triple::x86_64)
    sleef.addX86Builds(cpu);
  else if (triple.isAArch64())
    sleef.builds.push_back({128, sleef.fma ? "advsimd" : "advsimdnofma"});
  else
    return std::nullopt;
  return sleef;
}

void Sleef::addX86Builds(const HardwareNode &cpu) {
  // The chip decides which registers LLVM passes vectors in, so a build needs
  // its consent, whatever else the node claims.
  SmallVector<StringRef> listed;
  if (llvm::X86::parseArchX86(cpu.getChip()) != llvm::X86::CK_None)
    llvm::X86::getFeaturesForCPU(cpu.getChip(), listed);
  llvm::StringMap<bool> features;
  for (StringRef feature : listed) {
    features[feature] = true;
    llvm::X86::updateImpliedFeatures(feature, /*Enabled=*/true, features);
  }
  auto has = [&](StringRef feature) { return features.lookup(feature); };

  fma = fma && has("fma") && has("avx2");
  builds.push_back({128, fma ? "avx2128" : has("sse4.1") ? "sse4" : "sse2"});
  if (cpu.getVectorBits() >= 256 && has("avx"))
    builds.push_back({256, fma ? "avx2" : "avx"});
  if (cpu.getVectorBits() >= 512 && has("avx512f"))
    builds.push_back({512, fma ? "avx512f" : "avx512fnofma"});
}

/// Declares a function that LLVM may hoist, merge and delete.
static LLVM::LLVMFuncOp createDeclaration(Location loc, StringRef name,
                                          LLVM::LLVMFunctionType type) {
  OpBuilder builder(loc.getContext());
  auto function = LLVM::LLVMFuncOp::create(builder, loc, name, type);
  constexpr auto none = LLVM::ModRefInfo::NoModRef;
  function.setMemoryEffectsAttr(builder.getAttr<LLVM::MemoryEffectsAttr>(
      none, none, none, none, none, none));
  function.setNoUnwind(true);
  function.setWillReturn(true);
  function.setPassthroughAttr(builder.getStrArrayAttr({"speculatable"}));
  function.setPrivate();
  return function;
}

Value Sleef::callBuild(ImplicitLocOpBuilder &builder, StringRef function,
                       StringRef accuracy, StringRef suffix,
                       ValueRange arguments) {
  auto type = cast<VectorType>(arguments.front().getType());
  std::string name =
      llvm::formatv("Sleef_{0}inz_{1}{2}{3}_{4}{5}", fma ? 'f' : 'c', function,
                    type.getElementType().isF32() ? 'f' : 'd',
                    type.getNumElements(), accuracy, suffix);
  auto signature = LLVM::LLVMFunctionType::get(
      type, SmallVector<Type>(arguments.size(), type));

  if (Operation *existing = symbols->lookup(name)) {
    auto declared = dyn_cast<LLVM::LLVMFuncOp>(existing);
    if (!declared || !declared.isExternal() ||
        declared.getFunctionType() != signature)
      clash = existing;
  } else {
    symbols->insert(
        createDeclaration(symbols->getOp()->getLoc(), name, signature));
  }
  return LLVM::CallOp::create(builder, signature, name, arguments).getResult();
}

LLVM::GlobalOp Sleef::getTable(StringRef name, ArrayRef<uint64_t> contents) {
  OpBuilder b(symbols->getOp()->getContext());
  auto size = static_cast<int64_t>(contents.size());
  auto value = DenseElementsAttr::get(
      RankedTensorType::get(size, b.getI64Type()), contents);
  auto table = symbols->lookup<LLVM::GlobalOp>(name);
  if (table && table.getValueOrNull() == value)
    return table;
  table = LLVM::GlobalOp::create(b, symbols->getOp()->getLoc(),
                                 LLVM::LLVMArrayType::get(b.getI64Type(), size),
                                 /*isConstant=*/true, LLVM::Linkage::Private,
                                 name, value);
  symbols->insert(table);
  return table;
}

/// Lanes `first` to `first + count` of `vector`. Past the end, the last lane
/// repeats: arbitrary padding could send SLEEF down a slow path.
static Value getLanes(ImplicitLocOpBuilder &builder, Value vector,
                      int64_t first, int64_t count) {
  int64_t last = cast<VectorType>(vector.getType()).getNumElements() - 1;
  SmallVector<int64_t> mask;
  for (int64_t lane : llvm::seq(first, first + count))
    mask.push_back(std::min(lane, last));
  return builder.createOrFold<vector::ShuffleOp>(vector, vector, mask);
}

/// The first `length` lanes of `pieces`, joined in a balanced tree. No piece
/// is longer than the one before it.
static Value join(ImplicitLocOpBuilder &builder, ArrayRef<Value> pieces,
                  int64_t length) {
  if (pieces.size() == 1)
    return getLanes(builder, pieces.front(), 0, length);
  size_t half = llvm::PowerOf2Ceil(pieces.size()) / 2;
  int64_t lowLength = static_cast<int64_t>(half) *
                      cast<VectorType>(pieces[0].getType()).getNumElements();
  Value low = join(builder, pieces.take_front(half), lowLength);
  Value high = join(builder, pieces.drop_front(half), length - lowLength);
  // LLVM's shuffle takes two vectors of one length.
  return vector::ShuffleOp::create(builder, low,
                                   getLanes(builder, high, 0, lowLength),
                                   llvm::to_vector(llvm::seq(length)));
}

Value Sleef::call(ImplicitLocOpBuilder &builder, StringRef function,
                  StringRef accuracy, ValueRange arguments) {
  auto type = dyn_cast<VectorType>(arguments.front().getType());
  if (!type) {
    // Without FMA, the scalar builds break ties in their range reduction
    // differently from the vector builds. So a scalar is one lane.
    Type element = arguments.front().getType();
    type = VectorType::get(
        builds.front().bits / element.getIntOrFloatBitWidth(), element);
    SmallVector<Value, 2> splats;
    for (Value argument : arguments)
      splats.push_back(vector::BroadcastOp::create(builder, type, argument));
    return vector::ExtractOp::create(
        builder, call(builder, function, accuracy, splats), 0);
  }

  int64_t length = type.getNumElements();
  int64_t laneBits = type.getElementTypeBitWidth();
  SmallVector<Value> pieces;
  for (int64_t first = 0; first < length;) {
    const Build *build = builds.begin();
    while (build != &builds.back() && build->bits < (length - first) * laneBits)
      ++build;
    int64_t count = build->bits / laneBits;
    SmallVector<Value, 2> lanes;
    for (Value argument : arguments)
      lanes.push_back(getLanes(builder, argument, first, count));
    pieces.push_back(
        callBuild(builder, function, accuracy, build->suffix, lanes));
    first += count;
  }
  return join(builder, pieces, length);
}
