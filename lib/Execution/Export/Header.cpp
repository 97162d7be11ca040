//===- Header.cpp - The C header of the exports ---------------------------===//
//
// No text of the user's gets into it but identifiers and types.
//
//===----------------------------------------------------------------------===//

#include "Execution/Export/CInterface.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr StringLiteral kIntroduction =
    R"(// Written by kin-compile.
//
// Each function returns zero if it succeeds. Otherwise it returns a `kin_code`,
// fills `error` unless that is null, and leaves its results untouched.
//
// In an array, `data` is the address of element (0, ..., 0), and strides count
// elements. Arguments are borrowed, and may overlap. A returned array is the
// caller's. The `data` of a `kin_device_array` is a device's address, which the
// host cannot follow.

)";

/// Defines each struct once. Every module's header has the same definitions
/// under the same guards, so that one's results can be another's arguments.
static void defineStructs(const ExportType &type, llvm::StringSet<> &defined,
                          raw_ostream &os) {
  auto print = [&](StringRef name, const Twine &fields) {
    if (defined.insert(name).second)
      os << llvm::formatv("#ifndef {0}_DEFINED\n#define {0}_DEFINED\n"
                          "typedef struct {1} {{\n{2}} {1};\n#endif\n\n",
                          name.upper(), name, fields.str());
  };
  auto memref = dyn_cast<MemRefType>(type.type);
  if (auto complex =
          dyn_cast<ComplexType>(memref ? memref.getElementType() : type.type))
    print(type.scalar, complex.getElementType().isF32() ? "  float re, im;\n"
                                                        : "  double re, im;\n");
  if (!memref)
    return;
  std::string shape;
  if (memref.getRank() > 0)
    shape = llvm::formatv("  int64_t sizes[{0}];\n  int64_t strides[{0}];\n",
                          memref.getRank());
  print(type.getCName(), "  " + type.scalar + " *data;\n" + shape);
}

static void declare(const Export &exported, raw_ostream &os) {
  os << "/// " << func::FuncOp(exported.function).getFunctionType() << "\nint "
     << exported.name << "(";
  for (auto [index, type] : llvm::enumerate(exported.getArguments()))
    os << type.getCName() << " argument" << index + 1 << ", ";
  for (auto [index, type] : llvm::enumerate(exported.getResults()))
    os << type.getCName() << " *result" << index + 1 << ", ";
  os << "kin_error *error);\n\n";
}

std::string kin::formatHeader(const CInterface &interface) {
  std::string text;
  llvm::raw_string_ostream os(text);
  // Prefixes may differ in letter case alone.
  os << kIntroduction
     << llvm::formatv("#ifndef KIN_EXPORTS_{0}\n#define KIN_EXPORTS_{0}\n\n",
                      interface.prefix)
     << "#include <stdbool.h>\n\n";
  StringRef errors =
#include "ErrorHeader.inc"
      ;
  os << errors.substr(errors.find("#ifndef")) << '\n';

  llvm::StringSet<> defined;
  for (const Export &exported : interface.functions)
    for (const ExportType &type : exported.types)
      defineStructs(type, defined, os);

  os << "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
  for (const Export &exported : interface.functions)
    declare(exported, os);
  os << "/// Releases the `data` of an array that this library returned. "
        "Accepts null.\nvoid "
     << interface.getFreeName() << "(void *data);\n\n"
     << "#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
  return text;
}
