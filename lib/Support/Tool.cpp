//===- Tool.cpp - Runs a vendor's program ---------------------------------===//

#include "Support/Tool.h"

#include "Support/Writing.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

std::optional<std::string> kin::findTool(StringRef name,
                                         ArrayRef<StringRef> folders) {
  // Given no folders, it searches PATH.
  for (ArrayRef<StringRef> places : {folders, ArrayRef<StringRef>()})
    if (auto path = llvm::sys::findProgramByName(name, places))
      return *path;
  return std::nullopt;
}

std::string kin::getTemporaryPattern() {
  SmallString<128> path;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, path);
  // A tool could take a relative path for a flag.
  std::ignore = fs::make_absolute(path);
  llvm::sys::path::append(path, "kin-XXXXXX");
  return std::string(path);
}

static std::error_code writeFile(StringRef path, StringRef contents) {
  int descriptor = -1;
  std::error_code code = fs::openFileForWrite(path, descriptor);
  return code ? code : kin::writeAndClose(descriptor, contents);
}

llvm::Expected<std::string> kin::runTool(StringRef program,
                                         ArrayRef<StringRef> arguments,
                                         StringRef input, StringRef extension) {
  std::string folder = getTemporaryPattern();
  if (!mkdtemp(folder.data())) {
    std::error_code code = llvm::errnoAsErrorCode();
    return llvm::createStringError("cannot make a temporary folder for '" +
                                   program + "': " + code.message() +
                                   "; set TMPDIR to a folder that is writable");
  }
  llvm::scope_exit removeFolder(
      [&] { std::ignore = fs::remove_directories(folder); });
  std::string inputPath = (folder + "/device." + extension).str();
  std::string outputPath = folder + "/output";
  std::string logPath = folder + "/log";
  if (std::error_code code = writeFile(inputPath, input))
    return llvm::createStringError("cannot write a temporary file for '" +
                                   program + "': " + code.message());

  SmallVector<StringRef> command = {program};
  llvm::append_range(command, arguments);
  llvm::replace(command, StringRef(kToolInput), StringRef(inputPath));
  llvm::replace(command, StringRef(kToolOutput), StringRef(outputPath));
  // The program can then say which file is too large.
  FileSizeSignalBlocker blocker;
  std::string reason;
  int status = llvm::sys::ExecuteAndWait(
      program, command, /*Env=*/std::nullopt,
      {StringRef(), StringRef(logPath), StringRef(logPath)},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &reason);

  auto output = llvm::MemoryBuffer::getFile(outputPath);
  if (status == 0 && output)
    return (*output)->getBuffer().str();
  if (auto log = llvm::MemoryBuffer::getFile(logPath))
    reason = StringRef(reason + "\n" + (*log)->getBuffer().str()).trim().str();
  if (reason.empty())
    reason = status == 0 ? "it wrote no output"
                         : "exit status " + std::to_string(status);
  return llvm::createStringError("'" + program + "' failed: " + reason);
}
