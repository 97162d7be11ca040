//===- RuntimeSymbols.cpp - Globals for calls of the runtime --------------===//

#include "Codegen/RuntimeSymbols.h"

#include "Codegen/Checks.h"
#include "Codegen/Pointers.h"
#include "Runtime/Core/ModuleMemory.h"
#include "kin-c/Runtime.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::kin;

std::string RuntimeSymbols::getFreshName(const Twine &base) {
  std::string name = base.str();
  while (table.lookup(name))
    name = (base + "." + Twine(nextSuffix++)).str();
  return name;
}

void RuntimeSymbols::declare(Location loc, StringRef name, FunctionType type) {
  if (table.lookup(name))
    return;
  auto declaration = func::FuncOp::create(loc, name, type);
  declaration.setPrivate();
  table.insert(declaration);
}

Value RuntimeSymbols::getFunction(Emitter &b, StringRef name,
                                  FunctionType type) {
  declare(b.getLoc(), name, type);
  return func::ConstantOp::create(b, type, name);
}

Values RuntimeSymbols::call(Emitter &b, StringRef name, TypeRange results,
                            ValueRange arguments) {
  declare(b.getLoc(), name, b.getFunctionType(arguments.getTypes(), results));
  return func::CallOp::create(b, name, results, arguments).getResults();
}

Value RuntimeSymbols::allocate(Emitter &b, StringRef name,
                               ValueRange arguments) {
  Value block = call(b, name, getPointerType(b), arguments).front();
  Value isValid =
      LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, block,
                           LLVM::ZeroOp::create(b, block.getType()));
  emitCheck(b, ErrorCode::OutOfMemory, isValid,
            "out of memory: cannot allocate {0} bytes", arguments.back());
  return block;
}

LLVM::GlobalOp RuntimeSymbols::addZeros(Emitter &b, StringRef name,
                                        unsigned words) {
  OpBuilder builder(b.getContext());
  auto global = LLVM::GlobalOp::create(
      builder, b.getLoc(), LLVM::LLVMArrayType::get(b.getI64Type(), words),
      /*isConstant=*/false, LLVM::Linkage::Internal, name,
      LLVM::ZeroAttr::get(b.getContext()));
  table.insert(global);
  return global;
}

void RuntimeSymbols::time(Emitter &b, StringRef name,
                          function_ref<void()> build) {
  Value start = call(b, "kin_start_step", b.getI64Type(), {})[0];
  build();
  call(b, "kin_end_step", {}, {getLocation(b), getString(b, name), start});
}

Value RuntimeSymbols::getModuleMemory(Emitter &b) {
  auto global = table.lookup<LLVM::GlobalOp>(KIN_MODULE_MEMORY_NAME);
  if (!global)
    global = addZeros(b, KIN_MODULE_MEMORY_NAME, KIN_MODULE_MEMORY_WORDS);
  return LLVM::AddressOfOp::create(b, global);
}

Value RuntimeSymbols::addSlot(Emitter &b) {
  return LLVM::AddressOfOp::create(b,
                                   addZeros(b, getFreshName("__kin_slot"), 1));
}

LLVM::GlobalOp RuntimeSymbols::addConstant(Location loc, const Twine &name,
                                           Type type, Attribute value) {
  OpBuilder builder(loc.getContext());
  auto global =
      LLVM::GlobalOp::create(builder, loc, type, /*isConstant=*/true,
                             LLVM::Linkage::Private, getFreshName(name), value);
  table.insert(global);
  return global;
}

Value RuntimeSymbols::getString(Emitter &b, StringRef text,
                                unsigned alignment) {
  LLVM::GlobalOp &global = strings[text];
  if (!global)
    global =
        addConstant(b.getLoc(), "__kin_text",
                    LLVM::LLVMArrayType::get(b.getI8Type(), text.size() + 1),
                    b.getStringAttr(text.str() + '\0'));
  if (alignment > global.getAlignment().value_or(1))
    global.setAlignment(alignment);
  return LLVM::AddressOfOp::create(b, global);
}

Value RuntimeSymbols::getStruct(Emitter &b, StringRef name, Attribute key,
                                function_ref<Values()> getFields) {
  if (LLVM::GlobalOp known = structs.lookup(key))
    return LLVM::AddressOfOp::create(b, known);

  OpBuilder::InsertPoint user = b.saveInsertionPoint();
  Region initializer;
  b.createBlock(&initializer);
  Values fields = getFields();
  Type type = LLVM::LLVMStructType::getLiteral(
      b.getContext(), llvm::to_vector(ValueRange(fields).getTypes()));
  Value value = LLVM::ZeroOp::create(b, type);
  for (auto [position, field] : llvm::enumerate(fields))
    value = LLVM::InsertValueOp::create(b, value, field,
                                        static_cast<int64_t>(position));
  LLVM::ReturnOp::create(b, value);
  b.restoreInsertionPoint(user);

  LLVM::GlobalOp global = addConstant(b.getLoc(), name, type, {});
  global.getInitializerRegion().takeBody(initializer);
  structs[key] = global;
  return LLVM::AddressOfOp::create(b, global);
}

Value RuntimeSymbols::getLocation(Emitter &b) {
  static_assert(offsetof(kin_location, line) == sizeof(void *) &&
                    offsetof(kin_location, column) == sizeof(void *) + 4,
                "the struct below mirrors kin_location");
  auto source = b.getLoc()->findInstanceOf<FileLineColRange>();
  Attribute key = source ? Attribute(source) : b.getUnknownLoc();
  return getStruct(b, "__kin_location", key, [&] {
    Type i32 = b.getI32Type();
    return Values{
        source ? getString(b, source.getFilename())
               : LLVM::ZeroOp::create(b, getPointerType(b)),
        LLVM::ConstantOp::create(b, i32, source ? source.getStartLine() : 0),
        LLVM::ConstantOp::create(b, i32, source ? source.getStartColumn() : 0)};
  });
}
