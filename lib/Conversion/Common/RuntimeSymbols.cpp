//===- RuntimeSymbols.cpp - Globals for calls of the runtime --------------===//

#include "Conversion/Common/RuntimeSymbols.h"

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

LLVM::GlobalOp RuntimeSymbols::addConstant(Location loc, const Twine &name,
                                           Type type, Attribute value) {
  OpBuilder builder(module.getContext());
  auto global =
      LLVM::GlobalOp::create(builder, loc, type, /*isConstant=*/true,
                             LLVM::Linkage::Private, getFreshName(name), value);
  table.insert(global);
  return global;
}

Value RuntimeSymbols::getString(Emitter &b, StringRef text) {
  LLVM::GlobalOp &global = strings[text];
  if (!global)
    global =
        addConstant(b.getLoc(), "__kin_text",
                    LLVM::LLVMArrayType::get(b.getI8Type(), text.size() + 1),
                    b.getStringAttr(text.str() + '\0'));
  return LLVM::AddressOfOp::create(b, global);
}

Value RuntimeSymbols::getLocation(Emitter &b) {
  static_assert(offsetof(kin_location, line) == sizeof(void *) &&
                    offsetof(kin_location, column) == sizeof(void *) + 4,
                "the struct below mirrors kin_location");
  auto source = b.getLoc()->findInstanceOf<FileLineColRange>();
  LLVM::GlobalOp &global =
      locations[source ? Attribute(source) : b.getUnknownLoc()];
  if (!global) {
    Type i32 = b.getI32Type();
    Type type = LLVM::LLVMStructType::getLiteral(
        b.getContext(), {LLVM::LLVMPointerType::get(b.getContext()), i32, i32});
    global = addConstant(b.getLoc(), "__kin_location", type, {});

    OpBuilder::InsertionGuard guard(b);
    b.createBlock(&global.getInitializerRegion());
    Value value = LLVM::ZeroOp::create(b, type);
    if (source) {
      Value fields[] = {
          getString(b, source.getFilename()),
          LLVM::ConstantOp::create(b, i32, source.getStartLine()),
          LLVM::ConstantOp::create(b, i32, source.getStartColumn())};
      for (auto [position, field] : llvm::enumerate(fields))
        value = LLVM::InsertValueOp::create(b, value, field,
                                            static_cast<int64_t>(position));
    }
    LLVM::ReturnOp::create(b, value);
  }
  return LLVM::AddressOfOp::create(b, global);
}
