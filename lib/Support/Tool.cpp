//===- Tool.cpp - Finds and runs vendors' programs ------------------------===//

#include "Support/Tool.h"

#include "Support/Errors.h"
#include "Support/Writing.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::kin;
namespace fs = llvm::sys::fs;

StringRef kin::getBundleFolder() {
  static const std::string folder = [] {
    Dl_info self;
    // A program's name is as it was typed, and may be relative.
    if (!dladdr(reinterpret_cast<void *>(&getBundleFolder), &self) ||
        !llvm::sys::path::is_absolute(self.dli_fname))
      return std::string();
    SmallString<128> path = llvm::sys::path::parent_path(self.dli_fname);
    llvm::sys::path::append(path, "bundle");
    llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    return std::string(fs::exists(path + "/kin-run") ? path.str() : "");
  }();
  return folder;
}

std::optional<std::string> kin::findTool(StringRef name,
                                         ArrayRef<StringRef> folders) {
  SmallVector<StringRef> first(folders);
  if (!getBundleFolder().empty())
    first.insert(first.begin(), getBundleFolder());
  // Given no folders, it searches PATH.
  for (ArrayRef<StringRef> places : {ArrayRef(first), ArrayRef<StringRef>()})
    if (auto path = llvm::sys::findProgramByName(name, places))
      return *path;
  return std::nullopt;
}

/// Upstream's would take a `%` in the name of `TMPDIR` for a wildcard.
static std::error_code createFolder(std::string &path) {
  SmallString<128> parent;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, parent);
  // A tool could take a relative path for a flag.
  std::ignore = fs::make_absolute(parent);
  llvm::sys::path::append(parent, "kin-XXXXXX");
  std::string pattern(parent);
  if (!mkdtemp(pattern.data()))
    return llvm::errnoAsErrorCode();
  path = pattern;
  return {};
}

TemporaryFolder::~TemporaryFolder() {
  if (!path.empty())
    std::ignore = fs::remove_directories(path);
}

llvm::Expected<std::string> TemporaryFolder::add(const Twine &name,
                                                 StringRef contents) {
  std::error_code code = path.empty() ? createFolder(path) : std::error_code();
  int descriptor = -1;
  if (!code)
    code = fs::openFileForWrite(getPath(name), descriptor);
  if (!code)
    code = writeAndClose(descriptor, contents);
  if (code)
    return makeError("cannot write a temporary file: {0}; set TMPDIR to a "
                     "folder that is writable",
                     code.message());
  return getPath(name);
}

llvm::Expected<std::string> kin::runTool(FoundFile found,
                                         ArrayRef<StringRef> arguments,
                                         StringRef input, StringRef extension) {
  if (!found)
    return found;
  StringRef program = *found;
  TemporaryFolder folder;
  llvm::Expected<std::string> inputPath =
      folder.add("device." + extension, input);
  if (!inputPath)
    return inputPath;
  std::string outputPath = folder.getPath("output");
  std::string logPath = folder.getPath("log");

  SmallVector<StringRef> command = {program};
  llvm::append_range(command, arguments);
  llvm::replace(command, StringRef(kToolInput), StringRef(*inputPath));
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
