//===- CompileModule.cpp - Compiling a module ahead of time ---------------===//

#include "kin/Execution/Compile.h"

#include "Execution/Export/DeviceBinary.h"
#include "Execution/Export/HostBinary.h"
#include "Support/Errors.h"
#include "Support/OutputFiles.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::kin;

std::string kin::getDefaultPrefix(StringRef path) {
  std::string stem = toIdentifier(llvm::sys::path::stem(path));
  if (path == "-" || stem.empty())
    return "module";
  return llvm::isDigit(stem.front()) ? "_" + stem : stem;
}

static FailureOr<std::string> emitDeviceCode(ModuleOp module,
                                             const HardwareTree &tree,
                                             const CompileOptions &options,
                                             TimingScope &timing) {
  MLIRContext *context = module.getContext();
  if (options.hardware.size() > 1)
    return emitError(UnknownLoc::get(context), "--emit=")
           << options.format << " takes one node as --hardware, not "
           << options.hardware.size();
  LoweringOptions lowering = options.lowering;
  lowering.hardware = options.hardware.empty() ? "" : options.hardware.front();
  lowering.device.format = options.format;
  PassManager pm(context);
  pm.enableTiming(timing);
  if (options.preparePasses && failed(options.preparePasses(pm)))
    return failure();
  OwningOpRef<ModuleOp> copy = module.clone();
  FailureOr<StringRef> code = compileDeviceCode(*copy, tree, lowering, pm);
  if (failed(code))
    return failure();
  return code->str();
}

static FailureOr<std::string>
emit(ModuleOp module, const CompileOptions &options, TimingScope &timing) {
  MLIRContext *context = module.getContext();
  std::optional<ModuleHardware> hardware = ModuleHardware::get(module);
  if (!hardware)
    return failure();
  SmallVector<StringRef> formats =
      getDeviceFormats(context, hardware->getTree());
  if (llvm::is_contained(formats, options.format))
    return emitDeviceCode(module, hardware->getTree(), options, timing);

  auto library = StringSwitch<std::optional<LibraryFormat>>(options.format)
                     .Case("llvm", LibraryFormat::LLVM)
                     .Case("obj", LibraryFormat::Object)
                     .Case("shared", LibraryFormat::Shared)
                     .Default(std::nullopt);
  if (!library && options.format != "header") {
    formats.insert(formats.begin(), {"llvm", "obj", "shared", "header"});
    return emitError(UnknownLoc::get(context), "cannot emit '")
           << options.format << "'; the formats are "
           << llvm::join(formats, ", ");
  }
  FailureOr<Exports> exports = Exports::find(module, *hardware, options.prefix);
  if (failed(exports))
    return failure();
  if (!library)
    return formatHeader(*exports);
  return buildLibrary(module, *hardware, *exports, *library, options, timing);
}

static llvm::Error print(StringRef contents) {
  llvm::raw_fd_ostream &os = llvm::outs();
  if (os.is_displayed() && contents.contains('\0'))
    return makeError("the output is binary; name a file for it with -o");
  os << contents;
  std::error_code code = flushStandardOutput();
  return code ? makeError("cannot write the output: {0}", code.message())
              : llvm::Error::success();
}

LogicalResult kin::compileModule(ModuleOp module, const CompileOptions &options,
                                 TimingScope &timing) {
  auto report = [&](llvm::Error error) {
    return reportError(UnknownLoc::get(module.getContext()), std::move(error));
  };
  // It is opened first, so that a mistake in its path is reported at once.
  OutputFiles files;
  llvm::raw_fd_ostream *file = nullptr;
  if (options.output != "-" &&
      failed(report(files.open(options.output).moveInto(file))))
    return failure();
  FailureOr<std::string> contents = emit(module, options, timing);
  if (failed(contents))
    return failure();
  if (!file)
    return report(print(*contents));
  *file << *contents;
  return report(files.commit());
}
