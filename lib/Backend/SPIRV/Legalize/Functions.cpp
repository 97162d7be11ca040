//===- Functions.cpp - Which functions stay, and kernels' parameters ------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/Debug.h"

using namespace llvm;
using namespace llvm::kin;

#define DEBUG_TYPE "kin-spirv-legalize"

STATISTIC(NumForcedInline, "Functions that SPIR-V cannot have as functions");

static bool hasPlainSignature(Function &function) {
  Type *result = function.getReturnType();
  return (result->isVoidTy() || kin::isPlainScalar(result)) &&
         all_of(function.getFunctionType()->params(), kin::isPlainScalar);
}

/// Group memory, barriers and a buffer of tables belong to a kernel, so every
/// function on the way from a kernel to one of them is in the result.
static SetVector<Value *> findKernelParts(Module &module) {
  SetVector<Value *> reached;
  for (GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == opencl::Group || variable.isConstant())
      reached.insert(&variable);
  if (Function *barrier = findBarrier(module))
    reached.insert(barrier);
  for (size_t i = 0; i < reached.size(); ++i)
    for (User *user : reached[i]->users())
      if (auto *op = dyn_cast<Instruction>(user))
        reached.insert(op->getFunction());
      else
        reached.insert(user);
  return reached;
}

void kin::markMustInline(Module &module) {
  SetVector<Value *> parts = findKernelParts(module);
  for (Function &function : module) {
    if (function.isDeclaration() || function.hasKernelCallingConv())
      continue;
    // Bitcode from an unoptimized build has this.
    function.removeFnAttr(Attribute::OptimizeNone);
    if (hasPlainSignature(function) && !parts.contains(&function))
      continue;
    LLVM_DEBUG(dbgs() << "inlining @" << function.getName() << " for its "
                      << (hasPlainSignature(function)
                              ? "use of the group or a table\n"
                              : "signature\n"));
    ++NumForcedInline;
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::AlwaysInline);
  }
}

/// The dimension that `value` asks the built-in function `name` about, or null.
static ConstantInt *getDimension(Value *value, StringRef name) {
  auto *call = dyn_cast<CallInst>(value);
  if (!call || call->getCalledOperand()->getName() != opencl::mangle(name, "j"))
    return nullptr;
  return dyn_cast<ConstantInt>(call->getArgOperand(0));
}

static bool isLocalSize(Value *size, ConstantInt *dimension, Function &kernel) {
  if (getDimension(size, "get_local_size") == dimension)
    return true;
  MDNode *sizes = kernel.getMetadata("reqd_work_group_size");
  auto *known = dyn_cast<ConstantInt>(size);
  return sizes && known && dimension->getZExtValue() < 3 &&
         known->equalsInt(mdconst::extract<ConstantInt>(
                              sizes->getOperand(dimension->getZExtValue()))
                              ->getZExtValue());
}

void kin::recoverGlobalIds(Function &kernel) {
  using namespace PatternMatch;
  rewriteEach(kernel, [&](IRBuilder<> &b, Instruction &sum) -> Value * {
    Value *group, *size, *local;
    if (!match(&sum,
               m_Add(m_Mul(m_Value(group), m_Value(size)), m_Value(local))))
      return nullptr;
    ConstantInt *dimension = getDimension(group, "get_group_id");
    if (!dimension || getDimension(local, "get_local_id") != dimension ||
        !isLocalSize(size, dimension, kernel))
      return nullptr;
    CallInst *id =
        callBuiltin(b, "get_global_id", "j", sum.getType(), dimension);
    id->setAttributes(
        cast<CallInst>(local)->getCalledFunction()->getAttributes());
    return id;
  });
}

/// OpenCL passes a buffer, not an address. So each pointer becomes a buffer and
/// an offset, as the driver's `set_arguments` expects. The tables and dynamic
/// group memory become the last parameters.
static void defineEntryPoint(Function &kernel, GlobalVariable *tables,
                             GlobalVariable *dynamicMemory) {
  IRBuilder<> b(kernel.getContext());
  auto isInKernel = [&](Use &use) {
    return cast<Instruction>(use.getUser())->getFunction() == &kernel;
  };
  bool isDynamic = dynamicMemory && any_of(dynamicMemory->uses(), isInKernel);
  SmallVector<Type *> types;
  for (Type *type : kernel.getFunctionType()->params()) {
    // OpenCL has no parameter of a boolean.
    types.push_back(type->is16bitFPTy()    ? b.getInt16Ty()
                    : type->isIntegerTy(1) ? b.getInt8Ty()
                                           : type);
    if (type->isPointerTy())
      types.push_back(b.getInt64Ty());
  }
  if (tables)
    types.push_back(tables->getType());
  if (isDynamic)
    types.push_back(dynamicMemory->getType());

  Function *entry = Function::Create(
      FunctionType::get(b.getVoidTy(), types, /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, "", kernel.getParent());
  entry->takeName(&kernel);
  entry->setCallingConv(CallingConv::SPIR_KERNEL);
  entry->copyMetadata(&kernel, /*Offset=*/0);
  if (isDynamic) {
    Argument *last = entry->getArg(types.size() - 1);
    last->addAttr(Attribute::getWithAlignment(b.getContext(),
                                              Align(opencl::kGroupAlignment)));
    dynamicMemory->replaceUsesWithIf(last, isInKernel);
  }
  if (tables)
    tables->replaceUsesWithIf(entry->getArg(types.size() - 1 - isDynamic),
                              isInKernel);
  entry->splice(entry->end(), &kernel);

  b.SetInsertPointPastAllocas(entry);
  Argument *next = entry->arg_begin();
  for (Argument &parameter : kernel.args()) {
    Value *value = next++;
    parameter.replaceAllUsesWith(
        parameter.getType()->isPointerTy()
            ? b.CreatePtrAdd(value, next++)
            : b.CreateTruncOrBitCast(value, parameter.getType()));
  }
  kernel.eraseFromParent();
}

void kin::defineEntryPoints(Module &module) {
  GlobalVariable *dynamicMemory =
      module.getNamedGlobal(opencl::kDynamicGroupMemory);
  for (Function *function : to_vector(make_pointer_range(module))) {
    if (function->hasKernelCallingConv())
      defineEntryPoint(*function, module.getNamedGlobal(opencl::kTables),
                       dynamicMemory);
    // A driver may take a function for one of its own that has the same name.
    else if (!function->isDeclaration())
      function->setName("kin." + function->getName());
  }
}
