//===- Dispatch.cpp - Providers, and asking the resolver ------------------===//

#include "kin-c/Dispatch.h"

#include "CAPI/Wrap.h"
#include "kin/Dispatch/Resolver.h"

using namespace mlir;
using namespace mlir::kin;

static_assert(KinOutcomeOverloaded == static_cast<int>(Outcome::Overloaded) &&
                  KinOutcomeInvalid == static_cast<int>(Outcome::Invalid),
              "KinOutcome mirrors Outcome");

DEFINE_C_API_PTR_METHODS(KinOffer, Offer)

static KinCall wrapCall(const Call &call) {
  return {wrap(call.callee), wrap(call.hardware), wrap(call.type),
          wrap(call.attributes)};
}

namespace {
class CallbackProvider : public Provider {
public:
  CallbackProvider(StringRef name, StringRef callee, StringRef hardware,
                   KinProviderCallbacks callbacks, void *userData)
      : Provider(name, callee, hardware), callbacks(callbacks),
        userData(userData) {}
  CallbackProvider(const CallbackProvider &) = delete;
  CallbackProvider &operator=(const CallbackProvider &) = delete;

  ~CallbackProvider() override {
    if (callbacks.destroy)
      callbacks.destroy(userData);
  }

  Offer provide(const Call &call) const override {
    Offer offer = Offer::decline("it gave no answer");
    KinCall question = wrapCall(call);
    callbacks.provide(&question, wrap(&offer), userData);
    return offer;
  }

private:
  KinProviderCallbacks callbacks;
  void *userData;
};

/// What a `KinResolver` holds.
struct CResolver {
  MLIRContext *context;
  std::unique_ptr<Resolver> resolver;
};
} // namespace

DEFINE_C_API_PTR_METHODS(KinResolver, CResolver)

//===----------------------------------------------------------------------===//
// Providers
//===----------------------------------------------------------------------===//

void kinOfferAccept(KinOffer offer, MlirModule module) {
  *unwrap(offer) = mlirModuleIsNull(module) ? Offer::fail("its module is null")
                                            : Offer::accept(unwrap(module));
}

void kinOfferDecline(KinOffer offer, MlirStringRef reason) {
  *unwrap(offer) = Offer::decline(unwrap(reason));
}

void kinOfferFail(KinOffer offer, MlirStringRef reason) {
  *unwrap(offer) = Offer::fail(unwrap(reason));
}

MlirLogicalResult
kinContextAddProvider(MlirContext context, MlirStringRef name,
                      MlirStringRef callee, MlirStringRef hardware,
                      intptr_t numDialects, const MlirStringRef *dialects,
                      KinProviderCallbacks callbacks, void *userData) {
  auto provider = std::make_unique<CallbackProvider>(
      unwrap(name), unwrap(callee), unwrap(hardware), callbacks, userData);
  auto refuse = [&] {
    return emitError(UnknownLoc::get(unwrap(context)), "provider '")
           << unwrap(name) << "' ";
  };
  if (!callbacks.provide)
    return wrap(refuse() << "has no callback");
  for (MlirStringRef dialect : ArrayRef(dialects, numDialects))
    if (!unwrap(context)->getOrLoadDialect(unwrap(dialect)))
      return wrap(refuse() << "needs the unknown dialect '" << unwrap(dialect)
                           << "'");
  return wrap(addProvider(unwrap(context), std::move(provider)));
}

//===----------------------------------------------------------------------===//
// The resolver
//===----------------------------------------------------------------------===//

KinResolver kinResolverCreate(MlirModule module, intptr_t numLibraries,
                              const MlirStringRef *libraries) {
  SmallVector<std::string> paths;
  for (MlirStringRef path : ArrayRef(libraries, numLibraries))
    paths.emplace_back(unwrap(path));
  std::unique_ptr<Resolver> resolver = Resolver::create(unwrap(module), paths);
  if (!resolver)
    return {};
  return wrap(new CResolver{unwrap(module).getContext(), std::move(resolver)});
}

void kinResolverDestroy(KinResolver resolver) { delete unwrap(resolver); }

KinHardware kinResolverLookupHardware(KinResolver resolver,
                                      MlirStringRef name) {
  CResolver &self = *unwrap(resolver);
  return wrap(lookupOrReport(self.context, self.resolver->getHardwareTree(),
                             unwrap(name)));
}

KinOutcome kinResolverLookup(
    KinResolver resolver, const KinCall *call, MlirOperation *overload,
    void (*explain)(MlirLocation, MlirStringRef, void *), void *userData) {
  return kinResolverLookupAfter(resolver, call, /*after=*/{}, overload,
                                /*isGuarded=*/nullptr, explain, userData);
}

KinOutcome kinResolverLookupAfter(
    KinResolver resolver, const KinCall *call, MlirOperation after,
    MlirOperation *overload, bool *isGuarded,
    void (*explain)(MlirLocation, MlirStringRef, void *), void *userData) {
  CResolver &self = *unwrap(resolver);
  Resolution resolution = self.resolver->lookup(
      {unwrap(call->callee), unwrap(call->hardware),
       cast<FunctionType>(unwrap(call->type)),
       cast_if_present<DictionaryAttr>(unwrap(call->attributes))},
      cast_if_present<Overload>(unwrap(after)));
  if (isGuarded)
    *isGuarded = resolution.isGuarded;
  if (overload)
    *overload = wrap(resolution.overload.getOperation());
  if (explain) {
    explain(wrap(Location(UnknownLoc::get(self.context))),
            wrap(StringRef(resolution.message)), userData);
    for (const Verdict &verdict : resolution.verdicts)
      explain(wrap(verdict.location), wrap(StringRef(verdict.message)),
              userData);
  }
  return static_cast<KinOutcome>(resolution.outcome);
}

bool kinResolverFindPattern(KinResolver resolver, MlirOperation op,
                            KinHardware hardware,
                            void (*visit)(const KinSpelling *, void *),
                            void *userData) {
  std::optional<Spelling> found =
      unwrap(resolver)->resolver->findPattern(unwrap(op), *unwrap(hardware));
  if (!found)
    return false;
  auto wrapAll = [](const auto &range) {
    return llvm::map_to_vector(range, [](auto each) { return wrap(each); });
  };
  auto arguments = wrapAll(found->arguments), results = wrapAll(found->results);
  auto ops = wrapAll(found->ops);
  KinSpelling spelling = {wrapCall(found->call), arguments.data(),
                          results.data(), std::ssize(ops), ops.data()};
  visit(&spelling, userData);
  return true;
}
