//===- PrivateArrays.cpp - Works round a fault of PoCL --------------------===//
//
// PoCL 7.1 gives each work item its own copy of a private array only if it sees
// the array used on both sides of a barrier. It misses a use through an address
// that was chosen at run time, and the items then share one array.
//
//===----------------------------------------------------------------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

using namespace llvm;
using namespace llvm::kin;

static bool isChosenAtRunTime(Value *address) {
  return any_of(address->users(), [](User *user) {
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user))
      return isChosenAtRunTime(user);
    return isa<PHINode, SelectInst>(user);
  });
}

void kin::exposePrivateArrays(Function &function) {
  Function *barrier = findBarrier(*function.getParent());
  if (!barrier)
    return;
  SmallVector<Instruction *> hidden;
  for (Instruction &op : function.getEntryBlock())
    if (isa<AllocaInst>(op) && isChosenAtRunTime(&op))
      hidden.push_back(&op);

  for (User *user : barrier->users()) {
    auto *call = cast<Instruction>(user);
    if (call->getFunction() != &function)
      continue;
    IRBuilder<> b(call->getNextNode());
    for (Instruction *array : hidden)
      if (array->getParent() != call->getParent() || array->comesBefore(call))
        b.CreateLoad(b.getInt8Ty(), array, /*isVolatile=*/true);
  }
}
