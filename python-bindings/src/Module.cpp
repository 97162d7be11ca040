//===- Module.cpp - Parsing, running passes and compiling -----------------===//

#include "Context.h"
#include "Errors.h"
#include "Function.h"
#include "kin-c/Dialect.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace kin;
using namespace nb::literals;

using Strings = std::vector<std::string>;
using OwnedOptions = Owned<KinOptions, kinOptionsDestroy>;
using Bytes =
    nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// A context keeps a copy of a smaller array, and only points to a larger one.
static constexpr size_t kFewestResourceBytes = 64 << 10;

namespace {
/// Several threads may compile with it at once.
struct Options {
  void applyTo(KinOptions options) const;

  std::string hardware, offload;
  Strings ops, libraries, sharedLibraries;
  bool check, explain, cache;
};

class Module {
public:
  Module(Context &context, MlirModule module)
      : owner(nb::find(context)), context(context), module(module) {}

  void close() { module.reset(); }
  nb::object print(bool locations);
  nb::bytes writeBytecode();
  nb::list listPublicFunctions();
  nb::list listMutableGlobals();
  void setGlobals(const nb::dict &contents);
  void runPasses(const std::string &pipeline);
  Function compile(const std::string &name, const Options &options);
  void compileToFile(const std::string &format, const std::string &prefix,
                     const std::string &path, const Options &options);

private:
  MlirModule get() const {
    if (module.isNull())
      raiseError("Error", "the module has been closed");
    return module;
  }

  nb::object owner;
  Context &context;
  /// What its resources point to.
  std::vector<Bytes> resources;
  Owned<MlirModule, mlirModuleDestroy> module;
};
} // namespace

void Options::applyTo(KinOptions options) const {
  kinOptionsSetHardware(options, toRef(hardware));
  kinOptionsSetOffload(options, toRef(offload));
  for (const std::string &name : ops)
    kinOptionsAddOffloadOp(options, toRef(name));
  for (const std::string &path : libraries)
    kinOptionsAddLibrary(options, toRef(path));
  for (const std::string &path : sharedLibraries)
    kinOptionsAddSharedLibrary(options, toRef(path));
  kinOptionsSetCheck(options, check);
  kinOptionsSetExplain(options, explain);
  kinOptionsSetCache(options, cache);
}

nb::object Module::print(bool locations) {
  Owned<MlirOpPrintingFlags, mlirOpPrintingFlagsDestroy> flags(
      mlirOpPrintingFlagsCreate());
  mlirOpPrintingFlagsEnableDebugInfo(flags, locations, /*prettyForm=*/false);
  std::string text;
  mlirOperationPrintWithFlags(mlirModuleGetOperation(get()), flags, appendTo,
                              &text);
  return toPython(toRef(text));
}

nb::bytes Module::writeBytecode() {
  std::string bytes;
  mlirOperationWriteBytecode(mlirModuleGetOperation(get()), appendTo, &bytes);
  return nb::bytes(bytes.data(), bytes.size());
}

/// Empty if `op` has no such string.
static std::string getString(MlirOperation op, const char *name) {
  MlirAttribute value = mlirOperationGetAttributeByName(op, toRef(name));
  return !mlirAttributeIsNull(value) && mlirAttributeIsAString(value)
             ? toString(mlirStringAttrGetValue(value))
             : "";
}

/// The name of each top-level op called `kind` that `isWanted`.
static nb::list listSymbols(MlirModule module, std::string_view kind,
                            bool (*isWanted)(MlirOperation)) {
  nb::list names;
  for (MlirOperation op = mlirBlockGetFirstOperation(mlirModuleGetBody(module));
       !mlirOperationIsNull(op); op = mlirOperationGetNextInBlock(op))
    if (toString(mlirIdentifierStr(mlirOperationGetName(op))) == kind &&
        isWanted(op))
      names.append(toPython(toRef(getString(op, "sym_name"))));
  return names;
}

nb::list Module::listPublicFunctions() {
  return listSymbols(get(), "func.func", [](MlirOperation op) {
    std::string visibility = getString(op, "sym_visibility");
    return visibility.empty() || visibility == "public";
  });
}

nb::list Module::listMutableGlobals() {
  return listSymbols(get(), "memref.global", [](MlirOperation op) {
    return mlirAttributeIsNull(
        mlirOperationGetAttributeByName(op, toRef("constant")));
  });
}

static MlirAttribute makeElements(MlirContext context, const std::string &name,
                                  const Bytes &bytes) {
  auto size = static_cast<int64_t>(bytes.size());
  MlirType type = mlirRankedTensorTypeGet(
      1, &size, mlirIntegerTypeGet(context, 8), mlirAttributeGetNull());
  if (bytes.size() < kFewestResourceBytes)
    return mlirDenseElementsAttrRawBufferGet(type, size, bytes.data());
  return mlirUnmanagedDenseResourceElementsAttrGet(
      type, toRef(name), const_cast<uint8_t *>(bytes.data()), size,
      /*dataAlignment=*/1, /*dataIsMutable=*/false, /*deleter=*/nullptr,
      /*userData=*/nullptr);
}

void Module::setGlobals(const nb::dict &contents) {
  Owned<MlirSymbolTable, mlirSymbolTableDestroy> symbols(
      mlirSymbolTableCreate(mlirModuleGetOperation(get())));
  for (auto [key, value] : contents) {
    auto name = nb::cast<std::string>(key);
    MlirOperation global = mlirSymbolTableLookup(symbols, toRef(name));
    if (mlirOperationIsNull(global))
      raiseError("Error", "the module has no global @" + name);
    const Bytes &bytes = resources.emplace_back(nb::cast<Bytes>(value));
    mlirOperationSetAttributeByName(global, toRef("initial_value"),
                                    makeElements(context, name, bytes));
  }
}

void Module::runPasses(const std::string &pipeline) {
  MlirOperation op = mlirModuleGetOperation(get());
  kinRegisterAllPasses();
  context.begin();
  Owned<MlirPassManager, mlirPassManagerDestroy> pm(
      mlirPassManagerCreateOnOperation(context, toRef("builtin.module")));
  auto parse = pipeline.starts_with("builtin.module(")
                   ? mlirParsePassPipeline
                   : mlirOpPassManagerAddPipeline;
  std::string problem;
  if (mlirLogicalResultIsFailure(parse(mlirPassManagerGetAsOpPassManager(pm),
                                       toRef(pipeline), appendTo, &problem))) {
    problem.erase(problem.find_last_not_of('\n') + 1);
    raiseError("CompileError",
               "cannot read the pipeline '" + pipeline + "': " + problem);
  }
  if (mlirLogicalResultIsFailure(
          withoutGIL([&] { return mlirPassManagerRunOnOp(pm, op); })))
    context.raise();
}

static void addTiming(MlirStringRef phase, unsigned depth, double seconds,
                      void *timings) {
  static_cast<Timings *>(timings)->emplace_back(toString(phase), depth,
                                                seconds);
}

Function Module::compile(const std::string &name, const Options &options) {
  MlirModule source = get();
  OwnedOptions settings(kinOptionsCreate());
  options.applyTo(settings);
  kinOptionsSetBorrowResources(settings, !resources.empty());
  Timings timings;
  kinOptionsSetTimingCallback(settings, addTiming, &timings);
  context.begin();
  KinFunction compiled = withoutGIL(
      [&] { return kinFunctionCompile(source, toRef(name), settings); });
  if (kinFunctionIsNull(compiled))
    context.raise();
  Function function("@" + name, compiled, std::move(timings));
  function.getCode()->resources =
      std::make_shared<std::vector<Bytes>>(resources);
  return function;
}

void Module::compileToFile(const std::string &format, const std::string &prefix,
                           const std::string &path, const Options &options) {
  MlirModule source = get();
  OwnedOptions settings(kinOptionsCreate());
  options.applyTo(settings);
  context.begin();
  if (mlirLogicalResultIsFailure(withoutGIL([&] {
        return kinCompileToFile(source, toRef(format), toRef(prefix),
                                toRef(path), settings);
      })))
    context.raise();
}

static Module *parse(Context &self, const nb::bytes &source,
                     const std::string &name) {
  MlirStringRef contents = {source.c_str(), source.size()};
  self.begin();
  MlirModule module = withoutGIL(
      [&] { return kinModuleCreateParse(self, contents, toRef(name)); });
  if (mlirModuleIsNull(module))
    self.raise("ParseError");
  return new Module(self, module);
}

void kin::bindParsing(nb::class_<Context> &context) {
  context.def("parse", parse, "source"_a, "name"_a,
              "Parses and verifies text or bytecode, as the file `name`.");
}

void kin::bindModule(nb::module_ &module) {
  module.attr("FEWEST_RESOURCE_BYTES") = kFewestResourceBytes;
  nb::class_<Options>(module, "Options", "The settings of a compilation.")
      .def(nb::init<std::string, std::string, Strings, Strings, Strings, bool,
                    bool, bool>(),
           nb::kw_only(), "hardware"_a = "", "offload"_a = "",
           "ops"_a = nb::tuple(), "libraries"_a = nb::tuple(),
           "shared_libraries"_a = nb::tuple(), "check"_a = false,
           "explain"_a = false, "cache"_a = false);
  nb::class_<Module>(module, "Module",
                     "A module, which keeps its context alive.")
      .def("close", &Module::close,
           "Destroys it now, while this thread still has its context.")
      .def("text", &Module::print, "locations"_a = false, "It as MLIR text.")
      .def("bytecode", &Module::writeBytecode, "It as MLIR bytecode.")
      .def("public_functions", &Module::listPublicFunctions,
           "The name of each public `func.func`.")
      .def("mutable_globals", &Module::listMutableGlobals,
           "The name of each `memref.global` that is not constant.")
      .def("set_globals", &Module::setGlobals, "contents"_a,
           "Gives each named `memref.global` of bytes its value. It and its "
           "compiled functions may keep the array, which must not change.")
      .def("run_passes", &Module::runPasses, "pipeline"_a,
           "Changes it by a textual pipeline.")
      .def("compile", &Module::compile, "name"_a, "options"_a,
           "Compiles one function, and all that it reaches, for this machine.")
      .def("compile_to_file", &Module::compileToFile, "format"_a, "prefix"_a,
           "path"_a, "options"_a, "Does what `kin-compile` does.");
}
