//===- Export.h - What exported functions call --------------------*- C -*-===//
//
// The compiler describes each exported function in constant data, and its C
// function only passes that on with the addresses of its parameters. Every
// field here takes 8 bytes.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_RUNTIME_EXPORTS_EXPORT_H
#define KIN_RUNTIME_EXPORTS_EXPORT_H

#include "Runtime/Devices/Device.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A size or a stride that the type leaves open.
#define KIN_EXPORT_DYNAMIC INT64_MIN

enum { KIN_EXPORT_SCALAR = -1 };

typedef struct kin_export_type {
  /// As the source spells it.
  const char *name;
  /// Or `KIN_EXPORT_SCALAR`.
  int64_t rank;
  int64_t element_bytes;
  int64_t alignment;
  const int64_t *sizes;
  /// Null if the elements are dense and in row-major order.
  const int64_t *strides;
  int64_t offset;
  /// Null for the host's memory.
  const kin_device_id *device;
  /// Whether it is a tensor, which may be given in any layout.
  int64_t is_value;
} kin_export_type;

/// A function as it was compiled for one node.
typedef struct kin_export_variant {
  /// Takes the address of each word of each argument, and then of each result.
  void (*entry)(void **slots);
  /// The node's `KIN_X86_FEATURES`.
  uint64_t features;
  /// Those of all that it reaches, which may be code for a deeper node.
  uint64_t needed_features;
  const char *needed_hardware;
} kin_export_variant;

typedef struct kin_export {
  const char *name;
  const kin_location *location;
  int64_t num_arguments;
  int64_t num_results;
  /// The arguments, and then the results.
  const kin_export_type *types;
  int64_t num_variants;
  /// The deepest first.
  const kin_export_variant *variants;
} kin_export;

/// Checks the arguments, calls the first variant that this machine runs, and
/// stores the results unless it fails. `values` holds the address of each
/// argument and then of each result, in the form that the header declares.
int kin_export_call(const kin_export *function, void *const *values,
                    kin_error *error);

/// The same, but a result that is a view of an argument is not copied.
/// `lenders` gets that argument's index for each result, or else -1.
int kin_export_call_lending(const kin_export *function, void *const *values,
                            int64_t *lenders, kin_error *error);

enum { KIN_EXPORT_NO_LENDER = -1, KIN_EXPORT_STATIC_LENDER = -2 };

/// The same, but no result is copied. A lender may also be an earlier result,
/// by its index in `values`, or `KIN_EXPORT_STATIC_LENDER` for memory that is
/// neither an argument's nor from this call.
int kin_export_call_sharing(const kin_export *function, void *const *values,
                            int64_t *lenders, kin_error *error);

/// Releases the data of a returned array. Accepts null.
void kin_export_free(void *data);

#ifdef __cplusplus
}
#endif

#endif // KIN_RUNTIME_EXPORTS_EXPORT_H
