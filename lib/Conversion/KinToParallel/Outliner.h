//===- Outliner.h - Moves a parallel op's work into functions ---*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOPARALLEL_OUTLINER_H
#define KIN_CONVERSION_KINTOPARALLEL_OUTLINER_H

#include "Codegen/Captures.h"
#include "Codegen/Inliner.h"
#include "Codegen/RuntimeSymbols.h"
#include "Transforms/Simplify/ScalarBody.h"

namespace mlir::kin {

/// What the lowerings of one module share.
struct ParallelModule {
  ParallelModule(ModuleOp module, const ModuleHardware &hardware)
      : module(module), hardware(hardware), symbols(module),
        inliner(symbols.getTable(), hardware) {}

  ModuleOp module;
  const ModuleHardware &hardware;
  RuntimeSymbols symbols;
  Inliner inliner;
  /// The functions that may still hold parallel ops.
  SmallVector<FunctionOpInterface> worklist;
};

/// Values that an outlined function reads from its caller's frame.
class Environment {
public:
  /// Stores `values`, whose types must be lowerable.
  Environment(Emitter &b, ValueRange values);

  Value getAddress() const { return address; }

  /// Loads them from `address`, and maps each to its copy.
  IRMapping unpack(Emitter &b, Value address) const;

private:
  SetVector<Value> constants, variables;
  LLVM::LLVMStructType type;
  Value address;
};

/// A range of iterations, as the runtime hands it to an outlined body.
struct Chunk {
  Value begin, end;
  /// Where to leave the index of an iteration that fails.
  Value indexAddress;
};

/// A `kin_parallel_body`, and the environment to call it with.
struct Closure {
  func::FuncOp body;
  Value environment;
};

/// Builds the functions and runtime calls for one parallel op.
class Outliner {
public:
  Outliner(ParallelModule &parent, Operation *site);

  Operation *getSite() const { return site; }
  RuntimeSymbols &getSymbols() const { return parent.symbols; }
  /// The CPU that runs the op's work.
  const HardwareNode &getCPU() const;

  /// A `ScalarBody` with its callees inlined.
  ScalarBody buildBody(TypeRange leading, ValueRange captured,
                       ScalarBody::BuildFn build) const;

  /// Adds a private function, named after the op's function and `role`.
  func::FuncOp
  addFunction(StringRef role, TypeRange arguments, TypeRange results,
              function_ref<Values(Emitter &, ValueRange)> build) const;

  /// Adds a function that `build` fills. It sees `captured` through its
  /// mapping.
  Closure
  outline(Emitter &b, ValueRange captured,
          function_ref<void(Emitter &, IRMapping &, Chunk)> build) const;

  /// Calls `kin_parallel_for` on what `outline` makes.
  void emitParallelFor(
      Emitter &b, Value count, Value grain, ValueRange captured,
      function_ref<void(Emitter &, IRMapping &, Chunk)> build) const;

  /// Calls `kin_parallel_for` on `body`, a `kin_parallel_body`.
  void emitParallelFor(Emitter &b, Value body, Value environment, Value count,
                       Value grain) const;

private:
  ParallelModule &parent;
  Operation *site;
  const HardwareNode &node;
};

/// `function` as a value.
Value getFunctionValue(Emitter &b, func::FuncOp function);

/// The type of a `kin_parallel_body`.
FunctionType getParallelBodyType(Builder &b);

/// Describes `arrays` to the runtime, as Runtime/Arrays/Arrays.h lays out.
Value describeArrays(Emitter &b, ValueRange arrays);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOPARALLEL_OUTLINER_H
