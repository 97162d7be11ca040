//===- Provider.cpp - Overloads made on demand ----------------------------===//

#include "kin/Dispatch/Provider.h"

using namespace mlir;
using namespace mlir::kin;

Provider::~Provider() = default;

LogicalResult kin::addProvider(MLIRContext *context,
                               std::unique_ptr<Provider> provider) {
  auto reportError = [&] {
    return emitError(UnknownLoc::get(context), "provider '")
           << provider->getName() << "' ";
  };
  StringRef callee = provider->getCallee();
  if (!callee.starts_with("@")) {
    if (!callee.contains('.'))
      return reportError() << "needs a callee such as '@f' or 'math.sin', not '"
                           << callee << "'";
    context->getOrLoadDialect(callee.split('.').first);
  }
  // Its name and place are all that tell its instances from another's.
  for (const std::shared_ptr<Provider> &other :
       getExtensions(context).providers)
    if (other->getName() == provider->getName() &&
        other->getCallee() == callee &&
        other->getHardware().equals_insensitive(provider->getHardware()))
      return reportError() << "already serves " << callee << " on "
                           << other->getHardware();

  DialectRegistry needed;
  provider->getDependentDialects(needed);
  context->appendDialectRegistry(needed);
  for (StringRef dialect : needed.getDialectNames())
    context->getOrLoadDialect(dialect);

  if (!callee.starts_with("@") &&
      failed(verifyOpCallee(UnknownLoc::get(context),
                            OpNameAttr::get(context, callee))))
    return failure();
  getExtensions(context).providers.push_back(std::move(provider));
  return success();
}
