//===- Dispatch.h - Providers, and asking the resolver ------------*- C -*-===//

#ifndef KIN_C_DISPATCH_H
#define KIN_C_DISPATCH_H

#include "kin-c/Hardware.h"

#ifdef __cplusplus
extern "C" {
#endif

/// What dispatch is asked about.
typedef struct KinCall {
  /// A flat symbol reference, or an op's name from `kinOpNameAttrGet`.
  MlirAttribute callee;
  KinHardware hardware;
  /// A function type.
  MlirType type;
  /// A dictionary. A provider always gets one; a lookup accepts null.
  MlirAttribute attributes;
} KinCall;

//===----------------------------------------------------------------------===//
// Providers
//===----------------------------------------------------------------------===//

/// A provider's answer, to be set during its callback. The last setting holds,
/// and with none the provider declines.
typedef struct KinOffer {
  void *ptr;
} KinOffer;

/// Takes `module`, which holds one overload of the callee on the provider's
/// hardware, and whatever that needs. A null module fails the call.
MLIR_CAPI_EXPORTED void kinOfferAccept(KinOffer offer, MlirModule module);
/// Leaves the call to the other candidates.
MLIR_CAPI_EXPORTED void kinOfferDecline(KinOffer offer, MlirStringRef reason);
/// Makes the call an error, if its search comes as far as the provider.
MLIR_CAPI_EXPORTED void kinOfferFail(KinOffer offer, MlirStringRef reason);

typedef struct KinProviderCallbacks {
  /// Equal calls must get equal answers. It may be called on any thread, and on
  /// several at once. `call` and its hardware are valid until it returns.
  void (*provide)(const KinCall *call, KinOffer offer, void *userData);
  /// May be null. Called once: with the context's end, or at once if the
  /// provider is refused.
  void (*destroy)(void *userData);
} KinProviderCallbacks;

/// Adds a provider for every module of `context`. `callee` is "@f" or
/// "math.sin", and `hardware` is the level that it competes at. `dialects` are
/// those that its overloads use, since a running pass cannot load any.
MLIR_CAPI_EXPORTED MlirLogicalResult kinContextAddProvider(
    MlirContext context, MlirStringRef name, MlirStringRef callee,
    MlirStringRef hardware, intptr_t numDialects, const MlirStringRef *dialects,
    KinProviderCallbacks callbacks, void *userData);

//===----------------------------------------------------------------------===//
// The resolver
//===----------------------------------------------------------------------===//

/// It changes no IR, and is valid until its module's top-level ops change.
typedef struct KinResolver {
  void *ptr;
} KinResolver;

/// The values never change.
typedef enum KinOutcome {
  KinOutcomeOverloaded = 0,
  /// The function's own body, or the op itself.
  KinOutcomeDefault = 1,
  KinOutcomeNoMatch = 2,
  KinOutcomeAmbiguous = 3,
  /// A provider failed, or the types break a `func.func`'s signature.
  KinOutcomeInvalid = 4
} KinOutcome;

/// `libraries` are files whose overloads are added.
MLIR_CAPI_EXPORTED KinResolver kinResolverCreate(
    MlirModule module, intptr_t numLibraries, const MlirStringRef *libraries);
MLIR_CAPI_EXPORTED void kinResolverDestroy(KinResolver resolver);

static inline bool kinResolverIsNull(KinResolver resolver) {
  return !resolver.ptr;
}

/// Like `kinContextLookupHardware`, but knows the module's targets too.
MLIR_CAPI_EXPORTED KinHardware kinResolverLookupHardware(KinResolver resolver,
                                                         MlirStringRef name);

/// Says what `call` would choose. `overload`, unless it is null, gets the
/// winner or a null op. `explain`, unless it is null, gets the account that an
/// error would give, and then a line for each candidate.
MLIR_CAPI_EXPORTED KinOutcome kinResolverLookup(
    KinResolver resolver, const KinCall *call, MlirOperation *overload,
    void (*explain)(MlirLocation location, MlirStringRef line, void *userData),
    void *userData);

/// Likewise, for a `next` in the overload `after`, unless that is null.
/// `isGuarded`, unless it is null, says whether the winner's guard is left to
/// the run. If it is false there, the call gets what a lookup after the winner
/// gives.
MLIR_CAPI_EXPORTED KinOutcome kinResolverLookupAfter(
    KinResolver resolver, const KinCall *call, MlirOperation after,
    MlirOperation *overload, bool *isGuarded,
    void (*explain)(MlirLocation location, MlirStringRef line, void *userData),
    void *userData);

/// Ops that spell the body of a pattern.
typedef struct KinSpelling {
  /// The call that they would become.
  KinCall call;
  /// One value for each input of the call's type, and one for each result.
  const MlirValue *arguments;
  const MlirValue *results;
  /// The ops that the call replaces, in order.
  intptr_t numOps;
  const MlirOperation *ops;
} KinSpelling;

/// Visits the best pattern that ends at `op` and has an overload on `hardware`,
/// and returns whether there is one. `spelling` is valid during the visit.
MLIR_CAPI_EXPORTED bool kinResolverFindPattern(
    KinResolver resolver, MlirOperation op, KinHardware hardware,
    void (*visit)(const KinSpelling *spelling, void *userData), void *userData);

#ifdef __cplusplus
}
#endif

#endif // KIN_C_DISPATCH_H
