//===- KinDialect.td - The Kin dialect ---------------------*- tablegen -*-===//

#ifndef KIN_DIALECT_KINDIALECT_TD
#define KIN_DIALECT_KINDIALECT_TD

include "mlir/IR/OpBase.td"

def Kin_Dialect : Dialect {
  let name = "kin";
  let cppNamespace = "::mlir::kin";
  let summary = "Hardware-specific dispatch";
  let description = [{
    A program calls a function once. Overloads of that function are declared
    for places in a tree of hardware, and `--kin-resolve` picks the nearest.

    The dialect also puts these attributes on other dialects' ops:

    | Attribute | On | Meaning |
    |---|---|---|
    | `kin.hardware = #kin.hardware<H>` | a function | It is compiled for `H`, whoever calls it. |
    | | a `gpu.module` or `gpu.binary` | It holds code for `H`. |
    | | a linalg op or a loop | It runs on `H`, and what it holds is resolved for `H`. |
    | | a call of a declaration | The host makes the call, with its arrays on `H`'s device. |
    | | a module | Its public functions were resolved for `H`. |
    | `kin.literal` | an op | It is never dispatched. |
    | | a function | None of its plain ops is dispatched. |
    | `kin.resolved` | a function | Resolve has run on it. |
    | `kin.source = @f` | a resolved function | `@f` is its unresolved body, kept with the overloads. |
    | `kin.link = ["file"]` | a declaration | It has the C ABI, and is defined in one of these files. An entry may also be a file's bytes, as `dense<...>`. |
    | `kin.device = #kin.device<H, N>` | a `gpu.launch_func` | It runs on device `N`, and not on the first. |
    | `kin.needs = ["f64"]` | a `gpu.binary` | A device must have these capabilities to run it. |
    | `kin.order`, `kin.scope` | an upstream atomic in a `gpu.module` | The `kin.atomic_...` that it stands for had these, as strings. |
    | `kin.moves = [#kin.move<...>]` | a call, a map or an op | Offload moved it, for only some users of its body. |
    | `kin.while_guarded` | beside `kin.moves` | The move holds only while guards lead to an overload that the host cannot see. |
    | `kin.stays` | a site | Offload does not move it, though it may move a loop around it. |
    | | a function | Offload moves none of its loops and array operations. |
    | `kin.on_host = "why"` | a function | The host runs it, even for a device's function, which then gives it plain arrays. |
    | `kin.independent`, `kin.dependence = "why"` | a loop | What `--kin-find-parallel-loops` tells offload about its iterations. |
    | `kin.pattern` | a `func.func` | Ops that spell its body become a call, where an overload accepts that. |
    | `kin.guard = @f` | an overload | It is written `when @f`. |
    | `kin.guard` | a resolved function | It is a guard, or is called by one. |
    | `kin.vendor = N` | a resolved function | It is a device's overload that calls a library. It never writes its first `N` arguments. |
    | `kin.invariant` | a `memref.alloc` | It is given the same elements in every call. |
    | `kin.provided = "key"` | an overload | It is a provider's answer to one call. |
    | `kin.libraries = ["digest"]` | a module | It holds these libraries' overloads already. |
    | `kin.checked` | a function or a linalg op | It holds its run-time checks, or they stand before it. |
    | `kin.in_order` | a linalg op, or the op in its body that accumulates | Its reduction is not regrouped. |
    | | an `scf.for` on a device | It takes up one item of data in each trip, and is one step. |
    | `kin.overwritten = array<i64: ...>` | a launch | It writes every element of these arguments, and reads none. |
    | `kin.temporary` | a `memref.alloc` | The thread that makes it frees it, within the call, so it may lie in an arena. |
    | `kin.step = "name"` | a call | It runs linalg ops that were fused, and a profile gives it this name. |
    | `kin.serial` | a loop, a linalg op, a launch, a map or a reduction | It runs on the thread that reaches it. |
    | `kin.settled` | a loop or a function | The passes that optimize loops leave it as it is. Such a function is brief, and gets no polls. |
    | `kin.prange = "checked"` | an `scf.parallel` of one dimension | It leaves the memory that a serial loop would, so it runs in order unless Kin can show that to be needless. |
    | `kin.prange = "trusted"` | | The same, but stores that Kin cannot tell apart are taken not to collide. A collision that it can prove is an error. |
    | `kin.count` | a `memref.view` | It is the count of the references to its block, which no other view overlaps. |
    | `kin.check_barriers` | a launch | On the host, a collective that some work item misses is an error, as with the option `check`. |
    | `kin.present = [#kin.present<...>]` | a module | What nodes take from the devices that are about to run their code. |
    | `kin.host = #kin.hardware<H>` | a module | The CPU that runs code for hardware that shares the host's module. |
  }];

  let dependentDialects = ["::mlir::func::FuncDialect"];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;

  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kHardwareAttrName = "kin.hardware";
    static constexpr ::llvm::StringLiteral kHostAttrName = "kin.host";
    static constexpr ::llvm::StringLiteral kLiteralAttrName = "kin.literal";
    static constexpr ::llvm::StringLiteral kResolvedAttrName = "kin.resolved";
    static constexpr ::llvm::StringLiteral kSourceAttrName = "kin.source";
    static constexpr ::llvm::StringLiteral kMovesAttrName = "kin.moves";
    static constexpr ::llvm::StringLiteral kWhileGuardedAttrName = "kin.while_guarded";
    static constexpr ::llvm::StringLiteral kStaysAttrName = "kin.stays";
    static constexpr ::llvm::StringLiteral kOnHostAttrName = "kin.on_host";
    static constexpr ::llvm::StringLiteral kIndependentAttrName = "kin.independent";
    static constexpr ::llvm::StringLiteral kDependenceAttrName = "kin.dependence";
    static constexpr ::llvm::StringLiteral kPatternAttrName = "kin.pattern";
    static constexpr ::llvm::StringLiteral kGuardAttrName = "kin.guard";
    static constexpr ::llvm::StringLiteral kVendorAttrName = "kin.vendor";
    static constexpr ::llvm::StringLiteral kInvariantAttrName = "kin.invariant";
    static constexpr ::llvm::StringLiteral kOverwrittenAttrName = "kin.overwritten";
    static constexpr ::llvm::StringLiteral kProvidedAttrName = "kin.provided";
    static constexpr ::llvm::StringLiteral kLibrariesAttrName = "kin.libraries";
    static constexpr ::llvm::StringLiteral kCheckedAttrName = "kin.checked";
    static constexpr ::llvm::StringLiteral kInOrderAttrName = "kin.in_order";
    static constexpr ::llvm::StringLiteral kTemporaryAttrName = "kin.temporary";
    static constexpr ::llvm::StringLiteral kStepAttrName = "kin.step";
    static constexpr ::llvm::StringLiteral kSerialAttrName = "kin.serial";
    static constexpr ::llvm::StringLiteral kSettledAttrName = "kin.settled";
    static constexpr ::llvm::StringLiteral kPrangeAttrName = "kin.prange";
    static constexpr ::llvm::StringLiteral kCheckBarriersAttrName = "kin.check_barriers";
    static constexpr ::llvm::StringLiteral kPresentAttrName = "kin.present";
    static constexpr ::llvm::StringLiteral kCountAttrName = "kin.count";
    static constexpr ::llvm::StringLiteral kLinkAttrName = "kin.link";
    static constexpr ::llvm::StringLiteral kDeviceAttrName = "kin.device";
    static constexpr ::llvm::StringLiteral kNeedsAttrName = "kin.needs";
    static constexpr ::llvm::StringLiteral kOrderAttrName = "kin.order";
    static constexpr ::llvm::StringLiteral kScopeAttrName = "kin.scope";

    Type parseType(DialectAsmParser &parser) const override;
    void printType(Type type, DialectAsmPrinter &printer) const override;

    /// What has been added to this dialect's context.
    Extensions &getExtensions() { return extensions; }

  private:
    void registerAttributes();
    void registerTypes();
    void attachBufferizationModels();

    Extensions extensions;
  }];
}

class Kin_Op<string mnemonic, list<Trait> traits = []>
    : Op<Kin_Dialect, mnemonic, traits>;

#endif // KIN_DIALECT_KINDIALECT_TD
