//===- KinOps.cpp - Generated ops, and the small ones ---------------------===//

#include "Dialect/Callee.h"
#include "Dialect/Link.h"
#include "Dialect/Syntax.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::kin;

#define GET_OP_CLASSES
#include "kin/Dialect/KinOps.cpp.inc"

//===----------------------------------------------------------------------===//
// TargetOp
//===----------------------------------------------------------------------===//

HardwareSpec TargetOp::getSpec() {
  HardwareSpec spec(getNode().getName(), getExtends().getName());
  spec.backend = getBackend();
  spec.chip = getChip();
  if (auto driver = (*this)->getAttrOfType<StringAttr>(kDriverAttrName)) {
    // A bare name that is not beside the source is for the system's loader.
    std::string beside = resolveLinkPath(*this, driver);
    spec.driver = driver.getValue().contains('/') ||
                          llvm::sys::fs::is_regular_file(beside)
                      ? beside
                      : driver.str();
  }
  for (auto [capability, present] :
       {std::pair(Capability::F16, getF16()),
        std::pair(Capability::F64, getF64()),
        std::pair(Capability::Atomics64, getAtomics64()),
        std::pair(Capability::OwnMemory, getOwnMemory())})
    if (present)
      spec.capabilities.emplace_back(capability, *present);
  return spec;
}

LogicalResult TargetOp::verify() {
  if (Attribute driver = (*this)->getAttr(kDriverAttrName);
      driver && (!isa<StringAttr>(driver) || cast<StringAttr>(driver).empty()))
    return emitOpError("needs the name of a shared library as its 'driver'");
  // A misspelt capability would otherwise be ignored.
  for (NamedAttribute attr : (*this)->getDiscardableAttrs())
    if (!attr.getName().strref().contains('.') &&
        attr.getName() != kDriverAttrName)
      return emitOpError("has no property ")
             << attr.getName()
             << "; expected backend, chip, driver, f16, f64, atomics64 or "
                "own_memory";
  return success();
}

//===----------------------------------------------------------------------===//
// DispatchOp
//===----------------------------------------------------------------------===//

FunctionType DispatchOp::getCalleeType() {
  return FunctionType::get(getContext(), getOperandTypes(), getResultTypes());
}

LogicalResult DispatchOp::verify() {
  if (!getNext())
    return success();
  auto overload = (*this)->getParentOfType<Overload>();
  if (!overload || overload.getCalleeAttr() != getCallee())
    return emitOpError("with 'next' must be directly inside an overload of ")
           << formatCallee(getCallee());
  if (getHardware())
    return emitOpError("with 'next' continues its caller's search, so it "
                       "cannot name hardware");
  return success();
}

LogicalResult DispatchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCallee(*this, getCallee(), symbols);
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

LogicalResult CheckOp::verify() {
  if (getValues().size() > kMaxValues)
    return emitOpError("can show at most ")
           << kMaxValues << " values, not " << getValues().size();
  for (Type type : getValues().getTypes())
    if (type.isInteger() && type.getIntOrFloatBitWidth() > 64)
      return emitOpError("can show values of at most 64 bits, not ") << type;
  return success();
}

void WrapIndexOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (!getUnchecked())
    effects.emplace_back(MemoryEffects::Write::get());
}

Speculation::Speculatability WrapIndexOp::getSpeculatability() {
  return getUnchecked() ? Speculation::Speculatable
                        : Speculation::NotSpeculatable;
}

LogicalResult UploadOnceOp::verify() {
  if (getDevice(getType()) && getType().getLayout().isIdentity() &&
      eraseDevice(getType()) == getSource().getType())
    return success();
  return emitOpError(
      "must copy a plain, dense array to one like it on a device");
}

LogicalResult FailureRecordOp::verify() {
  if (getDevice(getType()) && getType().hasStaticShape())
    return success();
  return emitOpError("must give an array of static size on a device, not ")
         << getType();
}

LogicalResult CheckOp::canonicalize(CheckOp op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getCondition(), m_One()))
    return rewriter.notifyMatchFailure(op, "may fail");
  rewriter.eraseOp(op);
  return success();
}
