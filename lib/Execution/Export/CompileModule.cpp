//===- CompileModule.cpp - Compiling a module ahead of time ---------------===//

#include "kin/Execution/Compile.h"

#include "Execution/Export/Binaries.h"
#include "Support/Errors.h"
#include "Support/OutputFiles.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::kin;

std::string kin::getDefaultPrefix(StringRef path) {
  std::string stem = toIdentifier(llvm::sys::path::stem(path));
  if (path == "-" || stem.empty())
    return "module";
  return llvm::isDigit(stem.front()) ? "_" + stem : stem;
}

static FailureOr<std::string>
emit(ModuleOp module, const CompileOptions &options, TimingScope &timing) {
  MLIRContext *context = module.getContext();
  std::optional<ModuleHardware> hardware = ModuleHardware::get(module);
  if (!hardware)
    return failure();
  SetVector<StringRef> formats(
      llvm::from_range, ArrayRef<StringRef>{"llvm", "obj", "shared", "header"});
  for (const HardwareNode *node : hardware->getTree().getNodes()) {
    const GPUBackend *backend = lookupGPUBackend(context, *node);
    if (!backend)
      continue;
    if (llvm::is_contained(backend->getFormats(), options.format))
      return buildDeviceBinary(module, hardware->getTree(), options, timing);
    formats.insert_range(backend->getFormats());
  }

  if (!formats.contains(options.format))
    return emitError(UnknownLoc::get(context), "cannot emit '")
           << options.format << "'; the formats are "
           << llvm::join(formats, ", ");
  FailureOr<CInterface> interface =
      CInterface::find(module, *hardware, options.prefix);
  if (failed(interface))
    return failure();
  if (options.format == "header")
    return formatHeader(*interface);
  return buildHostBinary(module, *hardware, *interface, options, timing);
}

static llvm::Error print(StringRef contents) {
  llvm::raw_fd_ostream &os = llvm::outs();
  if (os.is_displayed() && contents.contains('\0'))
    return makeError("the output is binary; name a file for it with -o");
  os << contents;
  return flushStandardOutput("write the output");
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
