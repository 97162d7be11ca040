//===- Specializations.cpp - The signatures listed for kernels ------------===//

#include "Dispatch/Specializations.h"

#include "Dispatch/Match.h"

using namespace mlir;
using namespace mlir::kin;

/// The types as `kin.specialize` lists them.
static std::string formatArguments(FunctionType type) {
  auto names = llvm::map_range(type.getInputs().drop_front(), concat<Type>);
  return "(" + llvm::join(names, ", ") + ")";
}

Specializations::Specializations(ModuleOp module,
                                 const ModuleHardware &hardware) {
  for (SpecializeOp op : module.getOps<SpecializeOp>())
    byKernel[op.getCallee()].push_back(
        {&hardware.lookup(op.getHardware()), op.getCalleeType(), op.getLoc()});
  // The order of declarations must not settle a tie.
  for (auto &entries : llvm::make_second_range(byKernel))
    llvm::sort(entries, [](const Entry &left, const Entry &right) {
      return concat(left.type) < concat(right.type);
    });
}

std::optional<Report> Specializations::adaptLaunch(Call &launch,
                                                   Location loc) const {
  auto known = byKernel.find(launch.callee);
  if (known == byKernel.end())
    return std::nullopt;
  auto listed = llvm::filter_to_vector(known->second, [&](const Entry &entry) {
    return launch.hardware->isWithin(*entry.hardware);
  });
  if (listed.empty())
    return std::nullopt;

  FunctionType best;
  for (const Entry &entry : listed)
    if (SignaturePattern(entry.type).accepts(launch.type) &&
        (!best || SignaturePattern(best).accepts(entry.type)))
      best = entry.type;
  if (best) {
    launch.type = best;
    return std::nullopt;
  }

  auto signatures = llvm::map_range(
      listed, [](const Entry &entry) { return formatArguments(entry.type); });
  Report report(loc, launch.callee, " cannot be launched on ",
                launch.hardware->getName(), " with ",
                formatArguments(launch.type),
                ": it is specialized there for the signatures ",
                llvm::join(signatures, ", "));
  for (const Entry &entry : listed) {
    std::string why;
    SignaturePattern(entry.type).accepts(launch.type, &why);
    report.addNote(entry.loc, "this signature ", why,
                   ", counting the work item");
  }
  return report;
}
