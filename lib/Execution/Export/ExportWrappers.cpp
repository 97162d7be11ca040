//===- ExportWrappers.cpp - The C function of each export -----------------===//
//
// The constants here mirror the structs of Runtime/Exports/Export.h.
//
//===----------------------------------------------------------------------===//

#include "Execution/Export/CInterface.h"

#include "Codegen/ABI/CConvention.h"
#include "Codegen/TypeSizes.h"
#include "Runtime/Core/CPU.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace mlir;
using namespace mlir::kin;
using llvm::Constant;

static_assert(KIN_EXPORT_DYNAMIC == ShapedType::kDynamic);

//===----------------------------------------------------------------------===//
// CPUs
//===----------------------------------------------------------------------===//

/// Empty for a chip of another architecture.
static uint64_t getFeatures(StringRef chip) {
  if (llvm::X86::parseArchX86(chip, /*Only64Bit=*/true) == llvm::X86::CK_None)
    return 0;
  SmallVector<StringRef> needed;
  llvm::X86::getFeaturesForCPU(chip, needed);
  uint64_t features = 0, bit = 1;
#define KIN_ADD_FEATURE(name, ...)                                             \
  features |= llvm::is_contained(needed, name) ? bit : 0;                      \
  bit <<= 1;
  KIN_X86_FEATURES(KIN_ADD_FEATURE)
#undef KIN_ADD_FEATURE
  return features;
}

/// The chips of the functions that `entry` can reach.
static SetVector<StringRef> findChips(llvm::Function &entry) {
  SetVector<StringRef> chips;
  SetVector<llvm::User *> reached;
  auto follow = [&](llvm::User &user) {
    for (llvm::Value *operand : user.operand_values())
      if (auto *constant = dyn_cast<Constant>(operand))
        reached.insert(constant);
  };
  reached.insert(&entry);
  for (size_t next = 0; next < reached.size();) {
    llvm::User *user = reached[next++];
    follow(*user);
    if (auto *function = dyn_cast<llvm::Function>(user)) {
      chips.insert(function->getFnAttribute("target-cpu").getValueAsString());
      llvm::for_each(llvm::instructions(*function), follow);
    }
  }
  return chips;
}

//===----------------------------------------------------------------------===//
// Descriptions
//===----------------------------------------------------------------------===//

namespace {
class ExportDescriber {
public:
  ExportDescriber(llvm::Module &module, const HardwareTree &tree)
      : module(module), tree(tree), b(module.getContext()) {}

  /// The address of a `kin_export`.
  Constant *describe(const Export &exported, ArrayRef<ExportVariant> variants);

private:
  Constant *describe(const ExportType &type);
  Constant *describe(const ExportVariant &variant);
  Constant *describe(Location location);

  Constant *null() { return Constant::getNullValue(b.getPtrTy()); }
  Constant *word(int64_t value) { return b.getInt64(value); }
  Constant *text(StringRef text) {
    return b.CreateGlobalString(text, "", /*AddressSpace=*/0, &module);
  }
  /// A struct or an array.
  Constant *record(ArrayRef<Constant *> fields) {
    return llvm::ConstantStruct::getAnon(b.getContext(), fields);
  }
  Constant *words(ArrayRef<int64_t> values) {
    return address(llvm::ConstantDataArray::get(b.getContext(), values));
  }
  Constant *address(Constant *value) {
    return new llvm::GlobalVariable(module, value->getType(),
                                    /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, value);
  }

  llvm::Module &module;
  const HardwareTree &tree;
  llvm::IRBuilder<> b;
};
} // namespace

Constant *ExportDescriber::describe(const ExportType &type) {
  llvm::BumpPtrAllocator storage;
  kin_export_type fields = type.describe(storage);
  auto dimensions = [&](const int64_t *values) {
    return values ? words(ArrayRef(values, fields.rank)) : null();
  };
  const kin_device_id *device = fields.device;
  return record(
      {text(fields.name), word(fields.rank), word(fields.element_bytes),
       word(fields.alignment), dimensions(fields.sizes),
       dimensions(fields.strides), word(fields.offset),
       device ? address(record({text(device->driver), word(device->ordinal)}))
              : null(),
       word(fields.is_value)});
}

Constant *ExportDescriber::describe(const ExportVariant &variant) {
  llvm::Function *entry = module.getFunction(variant.entry);
  uint64_t features = getFeatures(variant.node->getChip()), reached = features;
  StringRef deepest = variant.node->getName();
  for (StringRef chip : findChips(*entry)) {
    if (!(getFeatures(chip) & ~reached))
      continue;
    reached |= getFeatures(chip);
    // The first node to have a chip introduced it.
    std::vector<const HardwareNode *> nodes = tree.getNodes();
    auto node = llvm::find_if(
        nodes, [&](const HardwareNode *n) { return n->getChip() == chip; });
    deepest = node == nodes.end() ? chip : (*node)->getName();
  }
  return record({entry, word(features), word(reached), text(deepest)});
}

Constant *ExportDescriber::describe(Location location) {
  auto source = location->findInstanceOf<FileLineColRange>();
  if (!source)
    return null();
  return address(
      record({text(source.getFilename()), b.getInt32(source.getStartLine()),
              b.getInt32(source.getStartColumn())}));
}

Constant *ExportDescriber::describe(const Export &exported,
                                    ArrayRef<ExportVariant> variants) {
  auto describeAll = [&](auto &&all) {
    SmallVector<Constant *> records;
    for (const auto &one : all)
      records.push_back(describe(one));
    return address(record(records));
  };
  return address(
      record({text(exported.name), describe(exported.function->getLoc()),
              word(exported.getArguments().size()),
              word(exported.getResults().size()), describeAll(exported.types),
              word(variants.size()), describeAll(variants)}));
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

namespace {
/// How one parameter of C arrives in LLVM.
struct CParameter {
  /// One type, or the two parts of a complex number. With none, it is the
  /// address of the value.
  SmallVector<llvm::Type *, 2> parts;
  /// If it is that address, and the value is on the stack: its 8-byte words.
  uint64_t stackWords = 0;
};
} // namespace

static CParameter classify(Type type, CConvention &convention,
                           llvm::IRBuilder<> &b) {
  if (auto memref = dyn_cast<MemRefType>(type)) {
    if (memref.getRank() == 0)
      return {{b.getPtrTy()}};
    uint64_t words = 1 + 2 * memref.getRank();
    return {{}, convention.putsStructsOnStack() ? words : 0};
  }
  int64_t bytes = *getElementBytes(type);
  auto complex = dyn_cast<ComplexType>(type);
  Type scalar = complex ? complex.getElementType() : type;
  if (!scalar.isF32() && !scalar.isF64())
    return {{b.getIntNTy(8 * bytes)}};
  llvm::Type *part = scalar.isF32() ? b.getFloatTy() : b.getDoubleTy();
  switch (convention.addParameter(type)) {
  case Passing::Direct:
    return {{part}};
  case Passing::Packed:
    return {{llvm::FixedVectorType::get(part, 2)}};
  case Passing::Parts:
    return {{part, part}};
  case Passing::Array:
    return {{llvm::ArrayType::get(part, 2)}};
  case Passing::OnStack:
    return {{}, static_cast<uint64_t>(bytes / 8)};
  }
  llvm_unreachable("every way of passing is handled");
}

/// Takes the next of the wrapper's arguments, and returns the value's address.
static llvm::Value *receive(const CParameter &parameter, llvm::Argument *&next,
                            llvm::IRBuilder<> &b) {
  if (parameter.stackWords > 0) {
    next->addAttr(llvm::Attribute::getWithByValType(
        b.getContext(),
        llvm::ArrayType::get(b.getInt64Ty(), parameter.stackWords)));
    next->addAttr(
        llvm::Attribute::getWithAlignment(b.getContext(), llvm::Align(8)));
  }
  if (parameter.parts.empty())
    return next++;
  auto *type = llvm::StructType::get(b.getContext(), parameter.parts);
  llvm::Value *copy = b.CreateAlloca(type);
  for (unsigned i : llvm::seq(type->getNumElements()))
    b.CreateStore(next++, b.CreateStructGEP(type, copy, i));
  return copy;
}

static llvm::Function *beginFunction(llvm::Module &module, StringRef name,
                                     llvm::Type *result,
                                     ArrayRef<llvm::Type *> parameters,
                                     llvm::IRBuilder<> &b) {
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(result, parameters, /*isVarArg=*/false),
      llvm::GlobalValue::ExternalLinkage, name, module);
  function->setUWTableKind(llvm::UWTableKind::Default);
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "", function));
  return function;
}

void kin::addExportWrapper(llvm::Module &module, const Export &exported,
                           ArrayRef<ExportVariant> variants,
                           const HardwareTree &tree) {
  llvm::IRBuilder<> b(module.getContext());
  llvm::Type *pointer = b.getPtrTy();
  CConvention convention(module.getTargetTriple());
  SmallVector<CParameter> parameters;
  for (const ExportType &argument : exported.getArguments())
    parameters.push_back(classify(argument.type, convention, b));
  parameters.append(exported.getResults().size(), CParameter());
  SmallVector<llvm::Type *> types;
  for (const CParameter &parameter : parameters)
    llvm::append_range(types, parameter.parts.empty()
                                  ? ArrayRef(pointer)
                                  : ArrayRef(parameter.parts));
  types.push_back(pointer);

  llvm::Argument *next =
      beginFunction(module, exported.name, b.getInt32Ty(), types, b)
          ->arg_begin();
  llvm::Value *values = b.CreateAlloca(pointer, b.getInt32(parameters.size()));
  for (auto [index, parameter] : llvm::enumerate(parameters)) {
    llvm::Value *address = receive(parameter, next, b);
    b.CreateStore(address, b.CreateConstGEP1_64(pointer, values, index));
  }
  b.CreateRet(
      b.CreateCall(module.getOrInsertFunction("kin_export_call", b.getInt32Ty(),
                                              pointer, pointer, pointer),
                   {ExportDescriber(module, tree).describe(exported, variants),
                    values, next}));
}

void kin::addFreeWrapper(llvm::Module &module, StringRef name) {
  llvm::IRBuilder<> b(module.getContext());
  llvm::Function *wrapper =
      beginFunction(module, name, b.getVoidTy(), b.getPtrTy(), b);
  b.CreateCall(
      module.getOrInsertFunction("kin_export_free", wrapper->getFunctionType()),
      wrapper->getArg(0));
  b.CreateRetVoid();
}
