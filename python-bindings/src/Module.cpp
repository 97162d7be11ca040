//===- Module.cpp - Parsing, running passes and compiling -----------------===//

#include "Context.h"
#include "Errors.h"
#include "Function.h"
#include "kin-c/Dialect.h"
#include "mlir-c/BuiltinTypes.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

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
  OwnedOptions create() const;

  std::string hardware, offload;
  Strings ops, libraries, sharedLibraries;
  bool check, explain, cache;
};

class ModuleHandle {
public:
  ModuleHandle(Context &context, MlirModule module)
      : owner(nb::find(context)), context(context), module(module) {}

  void close() { module.reset(); }
  nb::object print(bool locations);
  nb::bytes writeBytecode();
  nb::list listPublicFunctions();
  void setGlobals(const nb::dict &contents);
  void runPasses(const std::string &pipeline);
  std::vector<Function> compile(const Strings &names, const Options &options);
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
  /// The arrays that its `dense_resource` attributes point to.
  std::vector<Bytes> resources;
  Owned<MlirModule, mlirModuleDestroy> module;
};
} // namespace

OwnedOptions Options::create() const {
  KinOptions options = kinOptionsCreate();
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
  return OwnedOptions(options);
}

nb::object ModuleHandle::print(bool locations) {
  Owned<MlirOpPrintingFlags, mlirOpPrintingFlagsDestroy> flags(
      mlirOpPrintingFlagsCreate());
  mlirOpPrintingFlagsEnableDebugInfo(flags, locations, /*prettyForm=*/false);
  std::string text;
  mlirOperationPrintWithFlags(mlirModuleGetOperation(get()), flags, appendTo,
                              &text);
  return toPython(toRef(text));
}

nb::bytes ModuleHandle::writeBytecode() {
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

nb::list ModuleHandle::listPublicFunctions() {
  nb::list names;
  for (MlirOperation op = mlirBlockGetFirstOperation(mlirModuleGetBody(get()));
       !mlirOperationIsNull(op); op = mlirOperationGetNextInBlock(op)) {
    std::string visibility = getString(op, "sym_visibility");
    if (toString(mlirIdentifierStr(mlirOperationGetName(op))) == "func.func" &&
        (visibility.empty() || visibility == "public"))
      names.append(toPython(toRef(getString(op, "sym_name"))));
  }
  return names;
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

void ModuleHandle::setGlobals(const nb::dict &contents) {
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

void ModuleHandle::runPasses(const std::string &pipeline) {
  MlirOperation op = mlirModuleGetOperation(get());
  kinRegisterAllPasses();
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
  context.run([&] { return mlirPassManagerRunOnOp(pm, op); });
}

static void addTiming(MlirStringRef phase, unsigned depth, double seconds,
                      void *timings) {
  static_cast<Timings *>(timings)->emplace_back(toString(phase), depth,
                                                seconds);
}

std::vector<Function> ModuleHandle::compile(const Strings &names,
                                            const Options &options) {
  MlirModule source = get();
  OwnedOptions settings = options.create();
  kinOptionsSetBorrowResources(settings, !resources.empty());
  Timings timings;
  kinOptionsSetTimingCallback(settings, addTiming, &timings);
  std::vector<MlirStringRef> spellings;
  std::ranges::transform(names, std::back_inserter(spellings), toRef);
  std::vector<KinFunction> handles(names.size());
  context.run([&] {
    return kinFunctionCompileTogether(
        source, std::ssize(names), spellings.data(), settings, handles.data());
  });

  // A `Function` may refuse its types, so every handle gets an owner first.
  std::vector<std::shared_ptr<Code>> codes;
  for (KinFunction handle : handles) {
    codes.push_back(std::make_shared<Code>(handle));
    codes.back()->resources = std::make_shared<std::vector<Bytes>>(resources);
  }
  std::vector<Function> functions;
  functions.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i)
    functions.emplace_back("@" + names[i], codes[i], timings);
  return functions;
}

void ModuleHandle::compileToFile(const std::string &format,
                                 const std::string &prefix,
                                 const std::string &path,
                                 const Options &options) {
  MlirModule source = get();
  OwnedOptions settings = options.create();
  context.run([&] {
    return kinCompileToFile(source, toRef(format), toRef(prefix), toRef(path),
                            settings);
  });
}

static ModuleHandle *parse(Context &self, const nb::bytes &source,
                           const std::string &name) {
  MlirStringRef contents = {source.c_str(), source.size()};
  self.begin();
  MlirModule module = withoutGIL(
      [&] { return kinModuleCreateParse(self, contents, toRef(name)); });
  if (mlirModuleIsNull(module))
    self.raise("ParseError");
  return new ModuleHandle(self, module);
}

void kin::bindModule(nb::module_ &module, nb::class_<Context> &context) {
  context.def("parse", parse, "source"_a, "name"_a,
              "Parses and verifies text or bytecode, as the file `name`.");
  module.attr("FEWEST_RESOURCE_BYTES") = kFewestResourceBytes;
  nb::class_<Options>(module, "Options", "The settings of a compilation.")
      .def(nb::init<std::string, std::string, Strings, Strings, Strings, bool,
                    bool, bool>(),
           nb::kw_only(), "hardware"_a = "", "offload"_a = "",
           "ops"_a = nb::tuple(), "libraries"_a = nb::tuple(),
           "shared_libraries"_a = nb::tuple(), "check"_a = false,
           "explain"_a = false, "cache"_a = false);
  nb::class_<ModuleHandle>(module, "ModuleHandle",
                           "A module, which keeps its context alive.")
      .def("close", &ModuleHandle::close,
           "Destroys it now, while this thread still has its context.")
      .def("text", &ModuleHandle::print, "locations"_a = false,
           "It as MLIR text.")
      .def("bytecode", &ModuleHandle::writeBytecode, "It as MLIR bytecode.")
      .def("public_functions", &ModuleHandle::listPublicFunctions,
           "The name of each public `func.func`.")
      .def("set_globals", &ModuleHandle::setGlobals, "contents"_a,
           "Gives each named `memref.global` of bytes its value. It and its "
           "compiled functions may keep the array, which must not change.")
      .def("run_passes", &ModuleHandle::runPasses, "pipeline"_a,
           "Changes it by a textual pipeline.")
      .def("compile", &ModuleHandle::compile, "names"_a, "options"_a,
           "Compiles functions that share its globals, for this machine.")
      .def("compile_to_file", &ModuleHandle::compileToFile, "format"_a,
           "prefix"_a, "path"_a, "options"_a, "Does what `kin-compile` does.");
}
