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
using Bytes =
    nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// A context keeps a copy of a smaller array, and only points to a larger one.
static constexpr size_t kMinResourceBytes = 64 << 10;

namespace {
/// It serves one compilation, which adds its own callback.
struct Options : Owned<KinOptions, kinOptionsDestroy> {
  Options(const std::string &hardware, const std::string &offload,
          const Strings &ops, const Strings &libraries,
          const Strings &sharedLibraries, bool check, bool explain, bool cache,
          bool debug)
      : Owned(kinOptionsCreate()) {
    kinOptionsSetHardware(*this, toRef(hardware));
    kinOptionsSetOffload(*this, toRef(offload));
    for (const std::string &name : ops)
      kinOptionsAddOffloadOp(*this, toRef(name));
    for (const std::string &path : libraries)
      kinOptionsAddLibrary(*this, toRef(path));
    for (const std::string &path : sharedLibraries)
      kinOptionsAddSharedLibrary(*this, toRef(path));
    kinOptionsSetCheck(*this, check);
    kinOptionsSetExplain(*this, explain);
    kinOptionsSetCache(*this, cache);
    kinOptionsSetDebug(*this, debug);
    kinOptionsSetInterruptible(*this, true);
  }
};

struct ModuleHandle {
  ModuleHandle(Context &context, MlirModule module)
      : owner(nb::find(context)), context(context), module(module) {}

  void close() { module.reset(); }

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

static nb::object printModule(ModuleHandle &self, bool locations) {
  Owned<MlirOpPrintingFlags, mlirOpPrintingFlagsDestroy> flags(
      mlirOpPrintingFlagsCreate());
  mlirOpPrintingFlagsEnableDebugInfo(flags, locations, /*prettyForm=*/false);
  MlirOperation op = mlirModuleGetOperation(self.get());
  return toPython(toRef(capture(mlirOperationPrintWithFlags, op, flags)));
}

static nb::bytes writeBytecode(ModuleHandle &self) {
  MlirOperation op = mlirModuleGetOperation(self.get());
  std::string bytes = capture(mlirOperationWriteBytecode, op);
  return nb::bytes(bytes.data(), bytes.size());
}

/// Empty if `op` has no such string.
static std::string getString(MlirOperation op, const char *name) {
  MlirAttribute value = mlirOperationGetAttributeByName(op, toRef(name));
  return !mlirAttributeIsNull(value) && mlirAttributeIsAString(value)
             ? toString(mlirStringAttrGetValue(value))
             : "";
}

static nb::list listPublicFunctions(ModuleHandle &self) {
  nb::list names;
  for (MlirOperation op =
           mlirBlockGetFirstOperation(mlirModuleGetBody(self.get()));
       !mlirOperationIsNull(op); op = mlirOperationGetNextInBlock(op)) {
    std::string visibility = getString(op, "sym_visibility");
    if (toString(mlirIdentifierStr(mlirOperationGetName(op))) == "func.func" &&
        (visibility.empty() || visibility == "public"))
      names.append(toPython(toRef(getString(op, "sym_name"))));
  }
  return names;
}

static nb::list listTargets(ModuleHandle &self) {
  nb::list targets;
  for (MlirOperation op =
           mlirBlockGetFirstOperation(mlirModuleGetBody(self.get()));
       !mlirOperationIsNull(op); op = mlirOperationGetNextInBlock(op)) {
    if (toString(mlirIdentifierStr(mlirOperationGetName(op))) != "kin.target")
      continue;
    nb::dict fields;
    for (intptr_t i = 0; i < mlirOperationGetNumAttributes(op); ++i) {
      auto [name, value] = mlirOperationGetAttribute(op, i);
      nb::object key = toPython(mlirIdentifierStr(name));
      if (mlirAttributeIsABool(value))
        fields[key] = mlirBoolAttrGetValue(value);
      else if (mlirAttributeIsAString(value))
        fields[key] = toPython(mlirStringAttrGetValue(value));
      else if (kinAttributeIsAHardware(value))
        fields[key] = toPython(kinHardwareAttrGetName(value));
    }
    targets.append(fields);
  }
  return targets;
}

static MlirAttribute makeElements(MlirContext context, const std::string &name,
                                  const Bytes &bytes) {
  auto size = static_cast<int64_t>(bytes.size());
  MlirType type = mlirRankedTensorTypeGet(
      1, &size, mlirIntegerTypeGet(context, 8), mlirAttributeGetNull());
  if (bytes.size() < kMinResourceBytes)
    return mlirDenseElementsAttrRawBufferGet(type, size, bytes.data());
  return mlirUnmanagedDenseResourceElementsAttrGet(
      type, toRef(name), const_cast<uint8_t *>(bytes.data()), size,
      /*dataAlignment=*/1, /*dataIsMutable=*/false, /*deleter=*/nullptr,
      /*userData=*/nullptr);
}

static void setGlobals(ModuleHandle &self, const nb::dict &contents) {
  Owned<MlirSymbolTable, mlirSymbolTableDestroy> symbols(
      mlirSymbolTableCreate(mlirModuleGetOperation(self.get())));
  for (auto [key, value] : contents) {
    auto name = nb::cast<std::string>(key);
    MlirOperation global = mlirSymbolTableLookup(symbols, toRef(name));
    if (mlirOperationIsNull(global))
      raiseError("Error", "the module has no global @" + name);
    const Bytes &bytes = self.resources.emplace_back(nb::cast<Bytes>(value));
    mlirOperationSetAttributeByName(global, toRef("initial_value"),
                                    makeElements(self.context, name, bytes));
  }
}

static void runPasses(ModuleHandle &self, const std::string &pipeline) {
  MlirOperation op = mlirModuleGetOperation(self.get());
  kinRegisterAllPasses();
  Owned<MlirPassManager, mlirPassManagerDestroy> pm(
      mlirPassManagerCreateOnOperation(self.context, toRef("builtin.module")));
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
  self.context.run([&] { return mlirPassManagerRunOnOp(pm, op); });
}

static void addTiming(MlirStringRef phase, unsigned depth, double seconds,
                      void *timings) {
  static_cast<Timings *>(timings)->emplace_back(toString(phase), depth,
                                                seconds);
}

static std::vector<Function> compile(ModuleHandle &self, const Strings &names,
                                     const Options &options) {
  MlirModule source = self.get();
  kinOptionsSetBorrowResources(options, !self.resources.empty());
  Timings timings;
  kinOptionsSetTimingCallback(options, addTiming, &timings);
  std::vector<MlirStringRef> spellings;
  std::ranges::transform(names, std::back_inserter(spellings), toRef);
  std::vector<KinFunction> handles(names.size());
  self.context.run([&] {
    return kinFunctionCompileTogether(
        source, std::ssize(names), spellings.data(), options, handles.data());
  });

  // A `Function` may refuse its types, so every handle gets an owner first.
  std::vector<std::shared_ptr<Code>> codes;
  for (KinFunction handle : handles) {
    codes.push_back(std::make_shared<Code>(handle));
    codes.back()->resources =
        std::make_shared<std::vector<Bytes>>(self.resources);
  }
  std::vector<Function> functions;
  functions.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i)
    functions.emplace_back("@" + names[i], codes[i], timings);
  return functions;
}

static void compileToFile(ModuleHandle &self, const std::string &format,
                          const std::string &prefix, const std::string &path,
                          const Options &options) {
  MlirModule source = self.get();
  self.context.run([&] {
    return kinCompileToFile(source, toRef(format), toRef(prefix), toRef(path),
                            options);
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
  module.attr("MIN_RESOURCE_BYTES") = kMinResourceBytes;
  nb::class_<Options>(module, "Options", "The settings of a compilation.")
      .def(nb::init<std::string, std::string, Strings, Strings, Strings, bool,
                    bool, bool, bool>(),
           nb::kw_only(), "hardware"_a = "", "offload"_a = "",
           "ops"_a = nb::tuple(), "libraries"_a = nb::tuple(),
           "shared_libraries"_a = nb::tuple(), "check"_a = false,
           "explain"_a = false, "cache"_a = false, "debug"_a = false);
  nb::class_<ModuleHandle>(module, "ModuleHandle",
                           "A module, which keeps its context alive.")
      .def("close", &ModuleHandle::close,
           "Destroys it now, while this thread still has its context.")
      .def("text", printModule, "locations"_a = false, "It as MLIR text.")
      .def("bytecode", writeBytecode, "It as MLIR bytecode.")
      .def("public_functions", listPublicFunctions,
           "The name of each public `func.func`.")
      .def("targets", listTargets, "The attributes of each `kin.target`.")
      .def("set_globals", setGlobals, "contents"_a,
           "Gives each named `memref.global` of bytes its value. It and its "
           "compiled functions may keep the array, which must not change.")
      .def("run_passes", runPasses, "pipeline"_a,
           "Changes it by a textual pipeline.")
      .def("compile", compile, "names"_a, "options"_a,
           "Compiles functions that share its globals, for this machine.")
      .def("compile_to_file", compileToFile, "format"_a, "prefix"_a, "path"_a,
           "options"_a, "Does what `kin-compile` does.");
}
