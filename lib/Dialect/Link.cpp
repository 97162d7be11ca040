//===- Link.cpp - The files that kin.link names ---------------------------===//

#include "Dialect/Link.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::kin;

std::string LinkedFile::describe() const {
  if (!path.empty())
    return "'" + path + "'";
  return "the code embedded for @" +
         SymbolTable::getSymbolName(declaration).str();
}

std::string kin::resolveLinkPath(Operation *declaration, StringRef path) {
  SmallString<128> whole;
  auto source = declaration->getLoc()->findInstanceOf<FileLineColRange>();
  if (source && llvm::sys::path::is_relative(path))
    whole = llvm::sys::path::parent_path(source.getFilename());
  llvm::sys::path::append(whole, path);
  // Without a current folder, reading the file will fail and say so.
  std::ignore = llvm::sys::fs::make_absolute(whole);
  llvm::sys::path::remove_dots(whole);
  return whole.str().str();
}

static FailureOr<LinkedFile> read(Operation *declaration, Attribute entry) {
  if (auto bytes = dyn_cast<DenseElementsAttr>(entry)) {
    ArrayRef<char> data = bytes.getRawData();
    return LinkedFile{
        "", llvm::MemoryBuffer::getMemBufferCopy({data.data(), data.size()}),
        declaration};
  }
  std::string path = resolveLinkPath(declaration, cast<StringAttr>(entry));
  auto contents = llvm::MemoryBuffer::getFile(path);
  if (!contents)
    return emitError(declaration->getLoc(), "cannot read '")
           << path << "' to link it: " << contents.getError().message();
  return LinkedFile{std::move(path), std::move(*contents), declaration};
}

FailureOr<std::vector<LinkedFile>>
kin::readLinkedFiles(ArrayRef<Operation *> declarations) {
  std::vector<LinkedFile> files;
  DenseSet<StringRef> seen;
  for (Operation *declaration : declarations)
    for (Attribute entry :
         declaration->getAttrOfType<ArrayAttr>(KinDialect::kLinkAttrName)) {
      FailureOr<LinkedFile> file = read(declaration, entry);
      if (failed(file))
        return failure();
      if (seen.insert(file->contents->getBuffer()).second)
        files.push_back(std::move(*file));
    }
  return files;
}

SmallVector<Operation *> kin::getLinkedDeclarations(Operation *module) {
  SmallVector<Operation *> declarations;
  for (Operation &op : module->getRegion(0).getOps())
    if (op.hasAttr(KinDialect::kLinkAttrName))
      declarations.push_back(&op);
  return declarations;
}
