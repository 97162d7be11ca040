//===- Memory.cpp - Variables as words, addresses as offsets --------------===//
//
// The target guesses what each pointer points to, and goes wrong if one is used
// as several types. So every variable becomes an array of i32, and every
// address a pointer plus one offset: `getelementptr [4 x float], ptr %a, i64
// %i, i64 1` becomes `getelementptr i8, ptr %a, i64 (16 * %i + 4)`.
//
//===----------------------------------------------------------------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

#include "llvm/Analysis/Utils/Local.h"

using namespace llvm;
using namespace llvm::kin;

/// An instruction, and so a constant array, has fewer than 65536 words.
static constexpr uint64_t kWordsPerRow = 4096;

static uint64_t countWords(uint64_t bytes) {
  return std::max<uint64_t>(1, divideCeil(bytes, 4));
}

/// The same bytes as words, or null.
static Constant *flatten(Constant *value, const DataLayout &layout) {
  LLVMContext &context = value->getContext();
  uint64_t count = countWords(layout.getTypeAllocSize(value->getType()));
  if (isa<UndefValue>(value))
    return UndefValue::get(ArrayType::get(Type::getInt32Ty(context), count));
  uint64_t perRow = std::min(count, kWordsPerRow);
  std::vector<uint32_t> words(alignTo(count, perRow));
  if (!kin::writeBytes(value, layout,
                       reinterpret_cast<uint8_t *>(words.data())))
    return nullptr;
  SmallVector<Constant *> rows;
  for (ArrayRef rest = words; !rest.empty(); rest = rest.drop_front(perRow))
    rows.push_back(ConstantDataArray::get(context, rest.take_front(perRow)));
  if (rows.size() == 1)
    return rows.front();
  return ConstantArray::get(
      ArrayType::get(rows.front()->getType(), rows.size()), rows);
}

static void flattenVariable(GlobalVariable &variable) {
  const DataLayout &layout = variable.getDataLayout();
  if (!variable.hasInitializer())
    return;
  variable.setAlignment(
      std::max(layout.getPreferredAlign(&variable), Align::Of<uint32_t>()));
  if (Constant *words = flatten(variable.getInitializer(), layout))
    variable.replaceInitializer(words);
}

static Value *flattenAddress(IRBuilder<> &b, GetElementPtrInst &address) {
  Type *element = address.getSourceElementType();
  if (address.getNumIndices() == 1 && kin::isPlainScalar(element) &&
      !element->isIntegerTy(1) &&
      address.getOperand(1)->getType()->isIntegerTy(64))
    return nullptr;
  Value *offset = emitGEPOffset(&b, address.getDataLayout(), &address);
  return b.Insert(GetElementPtrInst::Create(b.getInt8Ty(),
                                            address.getPointerOperand(), offset,
                                            address.getNoWrapFlags()));
}

static Value *flattenInstruction(IRBuilder<> &b, Instruction &old) {
  if (auto *address = dyn_cast<GetElementPtrInst>(&old))
    return flattenAddress(b, *address);
  if (auto *array = dyn_cast<AllocaInst>(&old)) {
    std::optional<TypeSize> bytes =
        array->getAllocationSize(old.getDataLayout());
    if (!bytes)
      return nullptr;
    AllocaInst *words =
        b.CreateAlloca(ArrayType::get(b.getInt32Ty(), countWords(*bytes)));
    words->setAlignment(std::max(array->getAlign(), words->getAlign()));
    return words;
  }
  // SPIR-V compares pointers only from version 1.4, and only of one type.
  if (auto *compare = dyn_cast<ICmpInst>(&old);
      compare && old.getOperand(0)->getType()->isPointerTy()) {
    Value *left = b.CreatePtrToInt(old.getOperand(0), b.getInt64Ty());
    return b.CreateICmp(compare->getPredicate(), left,
                        b.CreatePtrToInt(old.getOperand(1), b.getInt64Ty()));
  }
  return nullptr;
}

/// The target takes a variable's type from its uses, and would make a scalar of
/// an array whose first word is used directly. So each function has one use,
/// which spells the type out.
static void useThroughFirstWord(Value &variable, Type *type) {
  SmallDenseMap<Function *, Instruction *> firstWords;
  Value *zero = ConstantInt::get(Type::getInt64Ty(type->getContext()), 0);
  SmallVector<Value *> path = {zero};
  for (Type *part = type; part->isArrayTy(); part = part->getArrayElementType())
    path.push_back(zero);
  for (Use *use : to_vector(make_pointer_range(variable.uses()))) {
    auto *user = dyn_cast<Instruction>(use->getUser());
    if (!user)
      continue;
    Instruction *&first = firstWords[user->getFunction()];
    if (!first) {
      auto *array = dyn_cast<AllocaInst>(&variable);
      first = GetElementPtrInst::CreateInBounds(
          type, &variable, path, "",
          array && !array->isStaticAlloca()
              ? std::next(array->getIterator())
              : user->getFunction()->front().getFirstNonPHIOrDbgOrAlloca());
    }
    use->set(first);
  }
}

void kin::pinVariableTypes(Module &module) {
  for (GlobalVariable &variable : module.globals())
    useThroughFirstWord(variable, variable.getValueType());
  for (Function &function : module) {
    for (Instruction &op : make_early_inc_range(instructions(function))) {
      auto *array = dyn_cast<AllocaInst>(&op);
      if (!array)
        continue;
      // SPIR-V wants them first.
      if (isa<ConstantInt>(array->getArraySize()))
        array->moveBefore(function.front().begin());
      useThroughFirstWord(*array, array->getAllocatedType());
    }
  }
}

void kin::flattenMemory(Module &module) {
  for_each(module.globals(), flattenVariable);
  for (Function &function : module)
    if (!function.isDeclaration())
      rewriteEach(function, flattenInstruction);
}
