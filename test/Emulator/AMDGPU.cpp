//===- AMDGPU.cpp - Reads a code object for AMD's GPUs --------------------===//
//
// AMD's machine code has hundreds of opcodes, so the device runs the optimised
// LLVM IR that it was generated from. PTX serves as the text of that IR.
//
//===----------------------------------------------------------------------===//

#include "AMDGPU.h"

#include "Backend/NVVM/Driver/Image.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

std::string kin::emulator::spell(StringRef name) {
  std::string symbol(3 * name.size() + 1, '\0');
  kinrt_cuda_spell(name.data(), name.size(), symbol.data());
  return symbol.substr(0, symbol.find('\0'));
}

/// AMD's own, and those that LLVM cannot write as PTX.
static bool needsInstruction(const IntrinsicInst &call) {
  return call.getCalledFunction()->isTargetIntrinsic() ||
         is_contained({"llvm.exp", "llvm.exp2", "llvm.log", "llvm.log2",
                       "llvm.log10", "llvm.ldexp"},
                      Intrinsic::getBaseName(call.getIntrinsicID()));
}

static std::string getConstraint(Type *type) {
  unsigned bits = type->isPointerTy() ? 64 : type->getScalarSizeInBits();
  return bits == 1 ? "b" : bits <= 16 ? "h" : bits == 32 ? "r" : "l";
}

/// `%r = call @llvm.amdgcn.rcp.f32(%x)` becomes `llvm.amdgcn.rcp.f32 %r, %x;`.
static Value *writeInstruction(IRBuilder<> &builder, StringRef name,
                               Type *result, ArrayRef<Value *> arguments) {
  SmallVector<std::string> constraints, operands;
  SmallVector<Type *> types;
  if (!result->isVoidTy())
    constraints.push_back("=" + getConstraint(result));
  for (Value *argument : arguments) {
    types.push_back(argument->getType());
    constraints.push_back(getConstraint(argument->getType()));
  }
  for (size_t i = 0; i < constraints.size(); ++i)
    operands.push_back("$" + std::to_string(i));
  constraints.push_back("~{memory}");
  CallInst *call = builder.CreateCall(
      InlineAsm::get(FunctionType::get(result, types, /*isVarArg=*/false),
                     (name + " " + join(operands, ", ") + ";").str(),
                     join(constraints, ","), /*hasSideEffects=*/true),
      arguments);
  call->setConvergent();
  return call;
}

static void replaceIntrinsic(IntrinsicInst &call) {
  IRBuilder<> builder(&call);
  call.replaceAllUsesWith(
      writeInstruction(builder, call.getCalledFunction()->getName(),
                       call.getType(), to_vector_of<Value *>(call.args())));
  call.eraseFromParent();
}

static void retarget(Function &function) {
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    // PTX has other names for the narrower scopes.
    if (instruction.isAtomic())
      setAtomicSyncScopeID(&instruction, SyncScope::System);
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && needsInstruction(*call))
      replaceIntrinsic(*call);
  }
  if (!function.hasKernelCallingConv())
    return;
  function.setCallingConv(CallingConv::PTX_Kernel);
  function.setName(kin::emulator::spell(function.getName()));
  Attribute items = function.getFnAttribute("amdgpu-flat-work-group-size");
  function.addFnAttr("nvvm.maxntid",
                     items.getValueAsString().split(',').second);
}

/// The two architectures number their address spaces alike.
static std::string printAsPTX(Module &module) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  Triple triple("nvptx64-nvidia-cuda");
  std::string error;
  std::unique_ptr<TargetMachine> machine(
      TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, "sm_90", "", {}, std::nullopt,
                                std::nullopt, CodeGenOptLevel::Less));
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  for (Function &function : module)
    retarget(function);
  SmallString<0> ptx;
  raw_svector_ostream os(ptx);
  legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, os, nullptr,
                               CodeGenFileType::AssemblyFile);
  passes.run(module);
  return ptx.str().str();
}

Expected<kin::emulator::CodeObject>
kin::emulator::readCodeObject(const void *image) {
  // HIP gets no size. The table of sections comes last.
  const auto *header = static_cast<const ELF::Elf64_Ehdr *>(image);
  if (!header->checkMagic() || header->e_type != ELF::ET_DYN ||
      header->e_machine != ELF::EM_AMDGPU)
    return createStringError("it is not a code object");
  StringRef bytes(static_cast<const char *>(image),
                  header->e_shoff + header->e_shnum * header->e_shentsize);
  auto file = object::ELF64LEObjectFile::create(MemoryBufferRef(bytes, ""));
  if (!file)
    return file.takeError();
  for (const object::SectionRef &section : file->sections()) {
    if (cantFail(section.getName()) != ".llvmbc")
      continue;
    LLVMContext context;
    auto module = parseBitcodeFile(
        MemoryBufferRef(cantFail(section.getContents()), ""), context);
    if (!module)
      return module.takeError();
    return CodeObject{file->tryGetCPUName()->str(), printAsPTX(**module)};
  }
  return createStringError("it holds no LLVM IR; set KIN_EMBED_BITCODE=1");
}
