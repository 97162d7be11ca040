//===- Linking.cpp - Links bitcode into SPIR-V ----------------------------===//

#include "Backend/SPIRV/Steps.h"

#include "LLVMIR/Modules.h"
#include "mlir/Target/SPIRV/SPIRVBinaryUtils.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using mlir::kin::LinkedFile;
namespace opencl = mlir::kin::opencl;

bool opencl::isLinkableBitcode(StringRef contents) {
  return llvm::kin::isBitcodeFor(contents,
                                 {Triple::spir, Triple::spir64, Triple::spirv,
                                  Triple::spirv32, Triple::spirv64});
}

StringSet<> opencl::findImports(StringRef binary) {
  using namespace mlir::spirv;
  auto getWord = [&](size_t position) {
    return support::endian::read32le(binary.data() + (4 * position));
  };
  StringSet<> names;
  for (size_t next = kHeaderWordCount; 4 * next < binary.size();) {
    size_t start = next;
    next += getWord(start) >> 16;
    if (Opcode(getWord(start) & 0xFFFF) == Opcode::OpDecorate &&
        Decoration(getWord(start + 2)) == Decoration::LinkageAttributes &&
        LinkageType(getWord(next - 1)) == LinkageType::Import)
      names.insert(binary.data() + (4 * (start + 3)));
  }
  return names;
}

static bool differInSpaces(FunctionType *a, FunctionType *b) {
  return a != b && a->isVarArg() == b->isVarArg() &&
         equal(a->subtypes(), b->subtypes(), [](Type *x, Type *y) {
           return x == y || (x->isPointerTy() && y->isPointerTy());
         });
}

/// The casts fold away once the function is inlined.
static void redeclare(Function &declared, FunctionType *type) {
  Function *fresh =
      Function::Create(type, declared.getLinkage(), "", declared.getParent());
  fresh->takeName(&declared);
  fresh->copyAttributesFrom(&declared);
  for (User *user : make_early_inc_range(declared.users())) {
    auto *call = cast<CallInst>(user);
    IRBuilder<> b(call);
    for (auto [argument, wanted] : zip_equal(call->args(), type->params()))
      argument.set(b.CreateAddrSpaceCast(argument, wanted));
    call->setCalledFunction(fresh);
  }
  declared.eraseFromParent();
}

static void matchDeclarations(Module &module, const LinkedFile &file) {
  // If it cannot be read, the linker says why.
  auto linked = expectedToOptional(
      getLazyBitcodeModule(*file.contents, module.getContext()));
  if (!linked)
    return;
  for (Function &defined : **linked) {
    Function *declared = module.getFunction(defined.getName());
    if (!defined.isDeclaration() && !defined.hasLocalLinkage() && declared &&
        declared->isDeclaration() &&
        differInSpaces(declared->getFunctionType(), defined.getFunctionType()))
      redeclare(*declared, defined.getFunctionType());
  }
}

LogicalResult opencl::linkBitcode(DeviceCode &code) {
  FailureOr<std::vector<LinkedFile>> files = code.readLinkedFiles();
  if (failed(files))
    return failure();
  auto isOwn = [](const LinkedFile &file) {
    return isLinkableBitcode(file.contents->getBuffer());
  };
  // A declaration may also name files for other back ends. If it names no
  // other, they stay, for the linker to say what is wrong with them.
  erase_if(*files, [&](const LinkedFile &file) {
    if (isOwn(file))
      return false;
    auto named = mlir::kin::readLinkedFiles(file.declaration);
    return succeeded(named) && any_of(*named, isOwn);
  });
  for (const LinkedFile &file : *files)
    matchDeclarations(code.getModule(), file);
  return code.link(*files);
}
