//===- Tables.cpp - Constants that do not fit constant memory -------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

using namespace llvm;
using namespace llvm::kin;

/// The least constant memory that OpenCL allows a device.
static constexpr uint64_t kConstantBytes = 64 << 10;

bool kin::writeBytes(Constant *value, const DataLayout &layout, uint8_t *out) {
  Type *type = value->getType();
  if (isa<UndefValue>(value) || value->isNullValue())
    return true;
  if (auto *numbers = dyn_cast<ConstantDataSequential>(value)) {
    llvm::copy(numbers->getRawDataValues(), out);
    return true;
  }
  if (type->isAggregateType() || type->isVectorTy()) {
    auto *record = dyn_cast<StructType>(type);
    for (unsigned i = 0; Constant *part = value->getAggregateElement(i); ++i) {
      uint64_t offset =
          record ? layout.getStructLayout(record)->getElementOffset(i)
                 : layout.getTypeAllocSize(part->getType()) * i;
      if (!writeBytes(part, layout, out + offset))
        return false;
    }
    return true;
  }
  if (!isa<ConstantInt, ConstantFP>(value))
    return false;
  APInt bits = isa<ConstantInt>(value)
                   ? cast<ConstantInt>(value)->getValue()
                   : cast<ConstantFP>(value)->getValue().bitcastToAPInt();
  StoreIntToMemory(bits, out, layout.getTypeStoreSize(type));
  return true;
}

static bool isConstantPointer(const Value &value) {
  return value.getType()->isPointerTy() &&
         value.getType()->getPointerAddressSpace() == opencl::Constant;
}

/// Constant memory is small, and a generic pointer cannot reach it.
static bool fitsConstantMemory(Module &module) {
  uint64_t bytes = 0;
  for (GlobalVariable &table :
       make_filter_range(module.globals(), isConstantPointer))
    bytes += module.getDataLayout().getTypeAllocSize(table.getValueType());
  for (Function &function : module)
    for (Instruction &op : instructions(function))
      if (isa<AddrSpaceCastInst>(op) && isConstantPointer(*op.getOperand(0)))
        return false;
  return bytes <= kConstantBytes;
}

/// No function that is left takes or returns a pointer.
static void moveConstantsToGlobalMemory(Module &module) {
  auto *pointer = PointerType::get(module.getContext(), opencl::Global);
  for (GlobalVariable &table : module.globals())
    if (isConstantPointer(table))
      table.mutateType(pointer);
  for (Function &function : module) {
    for (Instruction &op : instructions(function)) {
      if (isConstantPointer(op))
        op.mutateType(pointer);
      for (Use &operand : op.operands())
        if (isa<ConstantData>(operand) && isConstantPointer(*operand))
          operand.set(ConstantPointerNull::get(pointer));
    }
  }
}

/// Appends `table` to `bytes`, unless it holds an address.
static std::optional<uint64_t> append(std::string &bytes,
                                      GlobalVariable &table) {
  const DataLayout &layout = table.getDataLayout();
  std::vector<uint8_t> own(
      alignTo(layout.getTypeAllocSize(table.getValueType()) + 1, 4));
  if (!writeBytes(table.getInitializer(), layout, own.data()))
    return std::nullopt;
  bytes.resize(alignTo(bytes.size(), layout.getPreferredAlign(&table)));
  append_range(bytes, own);
  return bytes.size() - own.size();
}

void kin::placeTables(Module &module, std::string *buffer) {
  if (fitsConstantMemory(module))
    return;
  moveConstantsToGlobalMemory(module);
  if (!buffer)
    return;
  IRBuilder<> b(module.getContext());
  GlobalVariable *start = nullptr;
  for (GlobalVariable *table :
       to_vector(make_pointer_range(module.globals()))) {
    bool isTable = table->isConstant() && table->hasInitializer() &&
                   table->getAddressSpace() == opencl::Global;
    std::optional<uint64_t> offset =
        isTable ? append(*buffer, *table) : std::nullopt;
    if (!offset)
      continue;
    if (!start)
      start = new GlobalVariable(module, b.getInt8Ty(), /*isConstant=*/true,
                                 GlobalValue::ExternalLinkage, nullptr,
                                 opencl::kTables, nullptr,
                                 GlobalValue::NotThreadLocal, opencl::Global);
    table->replaceAllUsesWith(ConstantExpr::getGetElementPtr(
        b.getInt8Ty(), start, b.getInt64(*offset)));
    table->eraseFromParent();
  }
}
