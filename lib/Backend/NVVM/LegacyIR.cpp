//===- LegacyIR.cpp - Prints a module as LLVM 7 ---------------------------===//
//
// nvJitLink inlines a library's function only into code that came from libNVVM,
// which reads LLVM 7 for every chip before sm_100. The chief difference is that
// its pointers have types: here each is an `i8*`, and is cast where it is used.
//
//   store float %x, ptr %p
//
// becomes
//
//   %t0 = bitcast i8 addrspace(0)* %v1 to float addrspace(0)*
//   store float %v0, float addrspace(0)* %t0
//
// The input is not optimized, so it holds only what MLIR's translation creates.
// Whatever is not listed here is refused, never guessed at.
//
//===----------------------------------------------------------------------===//

#include "Backend/NVVM/Steps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace llvm;

/// The only layout that libNVVM takes, and the version of its IR.
static constexpr StringLiteral kHeader = R"(
target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
!nvvmir.version = !{!0}
!0 = !{i32 2, i32 0}
)";

template <typename Range, typename Spell>
static std::string list(Range &&range, Spell spell) {
  SmallVector<std::string> items;
  for (auto &&item : range)
    items.push_back(spell(item));
  return join(items, ", ");
}

namespace {
class LegacyPrinter {
public:
  Expected<std::string> print(Module &module);

private:
  /// Records the first obstacle, and returns text that is never used.
  template <typename T>
  std::string refuse(const T &thing) {
    if (obstacle.empty())
      raw_string_ostream(obstacle) << thing;
    return "";
  }

  std::string spell(Type *type);
  std::string spell(const Value *value);
  std::string spellConstant(const Constant *constant);
  std::string typed(const Value *value) {
    return spell(value->getType()) + " " + spell(value);
  }
  std::string pointerTo(Type *type, unsigned space) {
    return formatv("{0} addrspace({1})*", spell(type), space);
  }
  std::string getName(const Value *value);
  /// The global with its true type, which points to what it holds.
  std::string typedGlobal(const GlobalValue *global) {
    return pointerTo(global->getValueType(), global->getAddressSpace()) + " " +
           getName(global);
  }

  /// Prints an instruction, and returns the name of its result.
  std::string define(const Twine &instruction);
  /// Casts `address` to point to `type`, and returns it with that type.
  std::string pointAt(Type *type, const Value *address);

  /// Prints what must come first, and returns the instruction itself.
  std::string spell(const Instruction &instruction);
  std::string spellArithmetic(const BinaryOperator &instruction);
  std::string spellCall(const CallInst &call);
  void print(const GlobalVariable &variable);
  void print(const Function &function);
  void printKernels(const Module &module);

  std::string text;
  raw_string_ostream os{text};
  std::string obstacle;
  DenseMap<const Value *, unsigned> numbers;
  unsigned numTemporaries = 0;
};
} // namespace

std::string LegacyPrinter::spell(Type *type) {
  auto spellEach = [&](Type *part) { return spell(part); };
  if (auto *pointer = dyn_cast<PointerType>(type))
    return formatv("i8 addrspace({0})*", pointer->getAddressSpace());
  if (auto *array = dyn_cast<ArrayType>(type))
    return formatv("[{0} x {1}]", array->getNumElements(),
                   spell(array->getElementType()));
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return formatv("<{0} x {1}>", vector->getNumElements(),
                   spell(vector->getElementType()));
  if (auto *record = dyn_cast<StructType>(type); record && !record->isPacked())
    return "{" + list(record->elements(), spellEach) + "}";
  if (auto *function = dyn_cast<FunctionType>(type);
      function && !function->isVarArg())
    return spell(function->getReturnType()) + " (" +
           list(function->params(), spellEach) + ")";
  if (!type->isIntegerTy() && !type->isHalfTy() && !type->isFloatTy() &&
      !type->isDoubleTy() && !type->isVoidTy() && !type->isLabelTy())
    return refuse(*type);
  return to_string(*type);
}

std::string LegacyPrinter::getName(const Value *value) {
  const auto *global = dyn_cast<GlobalValue>(value);
  if (global && !global->hasLocalLinkage())
    return formatv("@\"{0}\"", global->getName());
  unsigned number = numbers.try_emplace(value, numbers.size()).first->second;
  return (global ? "@kin$" : "%v") + std::to_string(number);
}

std::string LegacyPrinter::spellConstant(const Constant *constant) {
  Type *type = constant->getType();
  if (const auto *global = dyn_cast<GlobalValue>(constant))
    return "bitcast (" + typedGlobal(global) + " to " + spell(type) + ")";
  if (isa<UndefValue>(constant))
    return "undef";
  if (constant->isNullValue())
    return "zeroinitializer";
  if (const auto *expression = dyn_cast<ConstantExpr>(constant)) {
    if (!expression->isCast())
      return refuse(*constant);
    return formatv("{0} ({1} to {2})", expression->getOpcodeName(),
                   typed(expression->getOperand(0)), spell(type));
  }

  std::string spelled;
  if (!type->isAggregateType() && !type->isVectorTy()) {
    raw_string_ostream scalar(spelled);
    constant->printAsOperand(scalar, /*PrintType=*/false);
    return spelled;
  }
  for (unsigned i = 0; const Constant *part = constant->getAggregateElement(i);
       ++i)
    spelled += (i ? ", " : "") + typed(part);
  if (type->isStructTy())
    return "{" + spelled + "}";
  return type->isArrayTy() ? "[" + spelled + "]" : "<" + spelled + ">";
}

std::string LegacyPrinter::spell(const Value *value) {
  const auto *constant = dyn_cast<Constant>(value);
  return constant ? spellConstant(constant) : getName(value);
}

std::string LegacyPrinter::define(const Twine &instruction) {
  std::string name = "%t" + std::to_string(numTemporaries++);
  os << "  " << name << " = " << instruction << "\n";
  return name;
}

std::string LegacyPrinter::pointAt(Type *type, const Value *address) {
  if (!address->getType()->isPointerTy())
    return refuse(*address);
  std::string pointer =
      pointerTo(type, address->getType()->getPointerAddressSpace());
  return pointer + " " + define("bitcast " + typed(address) + " to " + pointer);
}

std::string LegacyPrinter::spellArithmetic(const BinaryOperator &instruction) {
  std::string flags;
  if (isa<OverflowingBinaryOperator>(instruction))
    flags = std::string(instruction.hasNoUnsignedWrap() ? " nuw" : "") +
            (instruction.hasNoSignedWrap() ? " nsw" : "");
  if (isa<FPMathOperator>(instruction))
    raw_string_ostream(flags) << instruction.getFastMathFlags();
  return instruction.getOpcodeName() + flags + " " +
         typed(instruction.getOperand(0)) + ", " +
         spell(instruction.getOperand(1));
}

static StringRef spellExtension(AttributeSet attributes) {
  if (attributes.hasAttribute(Attribute::SExt))
    return "signext ";
  return attributes.hasAttribute(Attribute::ZExt) ? "zeroext " : "";
}

std::string LegacyPrinter::spellCall(const CallInst &call) {
  std::string callee;
  if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    callee = formatv("asm {0}\"{1}\", \"{2}\"",
                     assembly->hasSideEffects() ? "sideeffect " : "",
                     assembly->getAsmString(), assembly->getConstraintString());
  else if (const Function *function = call.getCalledFunction())
    callee = getName(function);
  else
    return refuse(call);
  return "call " + spell(call.getType()) + " " + callee + "(" +
         list(call.args(), [&](const Value *value) { return typed(value); }) +
         ")" + (call.isInlineAsm() && call.isConvergent() ? " convergent" : "");
}

std::string LegacyPrinter::spell(const Instruction &instruction) {
  auto typedOperand = [&](const Value *value) { return typed(value); };
  auto spellIndex = [](auto index) { return std::to_string(index); };
  std::string opcode = std::string(instruction.getOpcodeName()) + " ";
  std::string type = spell(instruction.getType());
  if (instruction.isAtomic() || instruction.isVolatile())
    return refuse(instruction);

  if (const auto *binary = dyn_cast<BinaryOperator>(&instruction))
    return spellArithmetic(*binary);
  if (const auto *call = dyn_cast<CallInst>(&instruction))
    return spellCall(*call);
  if (isa<CastInst>(instruction))
    return opcode + typed(instruction.getOperand(0)) + " to " + type;
  if (const auto *compare = dyn_cast<CmpInst>(&instruction))
    return opcode + CmpInst::getPredicateName(compare->getPredicate()).str() +
           " " + typed(compare->getOperand(0)) + ", " +
           spell(compare->getOperand(1));
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return formatv("load {0}, {1}, align {2}", type,
                   pointAt(load->getType(), load->getPointerOperand()),
                   load->getAlign().value());
  if (const auto *store = dyn_cast<StoreInst>(&instruction))
    return formatv("store {0}, {1}, align {2}", typed(store->getValueOperand()),
                   pointAt(store->getValueOperand()->getType(),
                           store->getPointerOperand()),
                   store->getAlign().value());
  if (const auto *alloca = dyn_cast<AllocaInst>(&instruction)) {
    Type *element = alloca->getAllocatedType();
    std::string array = define(
        formatv("alloca {0}, {1}, align {2}", spell(element),
                typed(alloca->getArraySize()), alloca->getAlign().value()));
    return formatv("bitcast {0} {1} to {2}", pointerTo(element, 0), array,
                   type);
  }
  if (const auto *step = dyn_cast<GetElementPtrInst>(&instruction)) {
    if (!step->getType()->isPointerTy())
      return refuse(instruction);
    Type *element = step->getSourceElementType();
    std::string address = define(formatv(
        "getelementptr {0}{1}, {2}, {3}", step->isInBounds() ? "inbounds " : "",
        spell(element), pointAt(element, step->getPointerOperand()),
        list(step->indices(), typedOperand)));
    return formatv(
        "bitcast {0} {1} to {2}",
        pointerTo(step->getResultElementType(), step->getAddressSpace()),
        address, type);
  }
  if (const auto *phi = dyn_cast<PHINode>(&instruction))
    return opcode + type + " " +
           list(phi->incoming_values(), [&](const Use &value) {
             return "[" + spell(value) + ", " +
                    getName(phi->getIncomingBlock(value)) + "]";
           });
  // `BranchInst::successors` would give the false one first.
  if (const auto *branch = dyn_cast<BranchInst>(&instruction))
    return opcode +
           (branch->isConditional() ? typed(branch->getCondition()) + ", "
                                    : "") +
           list(successors(branch), typedOperand);
  if (const auto *choice = dyn_cast<SwitchInst>(&instruction)) {
    std::string cases;
    for (const auto &entry : choice->cases())
      cases += " " + typed(entry.getCaseValue()) + ", " +
               typed(entry.getCaseSuccessor());
    return opcode + typed(choice->getCondition()) + ", " +
           typed(choice->getDefaultDest()) + " [" + cases + " ]";
  }

  std::string plain = opcode + list(instruction.operands(), typedOperand);
  if (const auto *extract = dyn_cast<ExtractValueInst>(&instruction))
    return plain + ", " + list(extract->indices(), spellIndex);
  if (const auto *insert = dyn_cast<InsertValueInst>(&instruction))
    return plain + ", " + list(insert->indices(), spellIndex);
  if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
    return plain + ", " + typed(shuffle->getShuffleMaskForBitcode());
  if (isa<ReturnInst>(instruction) && instruction.getNumOperands() == 0)
    return "ret void";
  if (isa<ReturnInst, UnreachableInst, SelectInst, ExtractElementInst,
          InsertElementInst>(instruction))
    return plain;
  return refuse(instruction);
}

void LegacyPrinter::print(const GlobalVariable &variable) {
  bool isDefined = variable.hasInitializer();
  os << getName(&variable) << (isDefined ? " = internal" : " = external")
     << " addrspace(" << variable.getAddressSpace() << ") "
     << (variable.isConstant() ? "constant " : "global ")
     << (isDefined ? typed(variable.getInitializer())
                   : spell(variable.getValueType()))
     << ", align " << variable.getAlign().valueOrOne().value() << "\n";
}

void LegacyPrinter::print(const Function &function) {
  if (function.isDeclaration() && function.use_empty())
    return;
  if (function.isIntrinsic() && !mlir::kin::nvvm::isLegacyIntrinsic(function))
    refuse(function.getName());
  AttributeList attributes = function.getAttributes();
  os << (function.isDeclaration() ? "declare " : "define ")
     << (function.hasLocalLinkage() ? "internal " : "")
     << spellExtension(attributes.getRetAttrs())
     << spell(function.getReturnType()) << " " << getName(&function) << "("
     << list(function.args(),
             [&](const Argument &argument) {
               return spell(argument.getType()) + " " +
                      spellExtension(
                          attributes.getParamAttrs(argument.getArgNo()))
                          .str() +
                      getName(&argument);
             })
     << ") nounwind" << (function.isConvergent() ? " convergent" : "")
     << (function.hasFnAttribute(Attribute::NoInline) ? " noinline" : "");
  if (function.isDeclaration()) {
    os << "\n";
    return;
  }
  os << " {\n";
  for (const BasicBlock &block : function) {
    os << StringRef(getName(&block)).drop_front() << ":\n";
    for (const Instruction &instruction : block) {
      std::string spelled = spell(instruction);
      bool isVoid = instruction.getType()->isVoidTy();
      os << "  " << (isVoid ? "" : getName(&instruction) + " = ") << spelled
         << "\n";
    }
  }
  os << "}\n";
}

/// The linker drops a kernel that is not also marked as used.
void LegacyPrinter::printKernels(const Module &module) {
  SmallVector<const Function *> kernels;
  for (const Function &function : module)
    if (function.hasKernelCallingConv())
      kernels.push_back(&function);
  os << "@llvm.used = appending global [" << kernels.size() << " x i8*] ["
     << list(kernels, [&](const Function *kernel) { return typed(kernel); })
     << "], section \"llvm.metadata\"\n";
  for (auto [index, kernel] : enumerate(kernels)) {
    os << "!nvvm.annotations = !{!" << index + 1 << "}\n!" << index + 1
       << " = !{" << typedGlobal(kernel) << ", !\"kernel\", i32 1";
    SmallVector<StringRef> limits;
    SplitString(kernel->getFnAttribute("nvvm.maxntid").getValueAsString(),
                limits, ",");
    for (auto [axis, limit] : zip(StringRef("xyz"), limits))
      os << ", !\"maxntid" << axis << "\", i32 " << limit;
    os << "}\n";
  }
}

Expected<std::string> LegacyPrinter::print(Module &module) {
  os << kHeader;
  for (const GlobalVariable &variable : module.globals())
    print(variable);
  for (const Function &function : module)
    print(function);
  printKernels(module);
  if (!obstacle.empty())
    return createStringError("libNVVM has no '" + StringRef(obstacle).trim() +
                             "'");
  return std::move(text);
}

Expected<std::string> mlir::kin::nvvm::printLegacyIR(Module &module) {
  spellAllAtomics(module);
  replaceNewOps(module);
  return LegacyPrinter().print(module);
}
