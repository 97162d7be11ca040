//===- Generator.h - What the code for all steps shares ---------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_STEPS_GENERATOR_H
#define KIN_TRANSFORMS_STEPS_GENERATOR_H

#include "Codegen/Outline.h"
#include "kin/Hardware/HardwareTree.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {

/// Emits the functions, threads and memory that steps need, in one module.
class Generator {
public:
  explicit Generator(ModuleOp module) : symbols(module) {}

  /// Says whose code comes next.
  void setFunction(FunctionOpInterface function, const HardwareNode &node,
                   const HardwareNode &cpu);
  const HardwareNode &getCPU() const { return *cpu; }
  /// How many elements of `type` a vector register holds.
  int64_t getLanes(Type type) const;

  /// Moves what `build` emits into a function, or finds an equal one, and calls
  /// it. The layers of a model thus share their code.
  func::CallOp outline(Emitter &b, StringRef role, function_ref<void()> build);
  /// The same for a short routine, whose registers must be its own.
  void outlineLeaf(Emitter &b, StringRef role, function_ref<void()> build);

  /// Runs `body` on ranges of `count` tasks, on threads if they are worth it.
  /// `cost` is that of one task, in vector instructions.
  void emitTasks(Emitter &b, Value count, Value cost,
                 function_ref<void(Value begin, Value end)> body) const;
  /// How many threads work that costs `cost` may get. It never shapes a result.
  Value emitThreadCount(Emitter &b, Value cost);

  /// Runs `body` with an array that ends with it.
  static void withScratch(Emitter &b, Type element, ValueRange sizes,
                          function_ref<void(Value)> body);

  /// The same with just an address, which is on the stack if the run finds that
  /// `count` is small.
  static void withRoom(Emitter &b, Type element, Value count,
                       function_ref<void(Value)> body);

  /// The address of `bytes` that `fill` is given in the first call only.
  Value emitOnce(Emitter &b, int64_t bytes, function_ref<void(Value)> fill);

  /// Whether `array` has the same elements in every call.
  bool isConstant(Value array) const;
  void markConstant(Value array, bool isConstant = true);

  /// The least cost that is worth handing to another thread: about two
  /// microseconds' worth. Within a task it is larger.
  static constexpr int64_t kHandOffCost = 16384;
  static constexpr int64_t kSerial = INT64_MAX;
  int64_t handOffCost = kHandOffCost;

private:
  mutable RuntimeSymbols symbols;
  StringRef caller;
  int64_t numOutlined = 0;
  const HardwareNode *node = nullptr, *cpu = nullptr;
  FunctionTable functions{symbols};
  DenseSet<Value> constants;
};

/// A part of a range that is cut into pieces of equal size, but for the last.
struct Piece {
  static Piece get(Emitter &b, Value number, Value size, Value total);

  Value begin, count;
};

/// `emitSimd`, or just the body if `count` is 1.
void emitLanes(Emitter &b, Value count, function_ref<void(Value)> body,
               std::optional<int64_t> width = std::nullopt);

/// The address `offset` elements of `type` after `base`.
Value advanceAddress(Emitter &b, Value base, Type type, Value offset);

/// Loads and stores that the vectorizer knows, at an offset from an address, or
/// from the first element of a memref.
Value loadAt(Emitter &b, Value base, Type type, Value offset);
void storeAt(Emitter &b, Value value, Value base, Value offset);

/// Loads from, and stores to, one position in each of the memrefs `arrays`.
Values loadEach(Emitter &b, ValueRange arrays, ValueRange position);
void storeEach(Emitter &b, ValueRange values, ValueRange arrays,
               ValueRange position);

/// Erases the ops inside `root` that have no use and no effect.
void eraseDeadOps(Operation *root);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_STEPS_GENERATOR_H
