//===- Export.c - One call of an exported function ------------------------===//
//
// Compiled code may return any view: of a new block, of an argument, of a
// global or of another result. A C caller must be able to free each result by
// itself, so a result keeps its block only if no other value has it, and is
// copied otherwise. A caller that tracks ownership, as Python does, can ask for
// a result's lender, the value that it is a view of, in place of that copy.
//
//===----------------------------------------------------------------------===//

#include "Export.h"

#include "ExportArrays.h"
#include "Runtime/Core/CPU.h"
#include "Runtime/Core/Call.h"

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

/// What a call keeps for one argument or result.
typedef struct slot {
  const kin_export_type *type;
  /// As compiled code takes or leaves it; unused for a scalar argument.
  kinrt_memref *value;
  /// The block that compiled code saw or returned, before any copy.
  char *original;
  /// Of an argument that had to be made dense.
  char *copy;
  /// Whether the array has been handed over.
  bool is_owned;
} slot;

typedef struct frame {
  const kin_export *function;
  void *const *values;
  slot *slots;
  /// What the entry takes.
  void **addresses;
  /// Null unless results may be views of arguments.
  int64_t *lenders;
  /// Whether they may also be views of each other, and of globals.
  bool shares_all;
} frame;

static bool is_array(const kin_export_type *type) {
  return type->rank != KIN_EXPORT_SCALAR;
}

/// The 8-byte words that hold a value. No scalar needs more than two.
static int64_t count_words(const kin_export_type *type) {
  return is_array(type) ? 3 + (2 * type->rank) : 2;
}

static bool fail(const kin_export *function, int32_t code, const char *problem,
                 const char *detail) {
  kin_error *error = kinrt_begin_failure(code, function->location);
  kinrt_append_text(error, "cannot call ");
  kinrt_append_text(error, function->name);
  kinrt_append_text(error, ": ");
  kinrt_append_text(error, problem);
  kinrt_append_text(error, detail);
  return false;
}

static const kin_export_variant *choose_variant(const kin_export *function) {
  uint64_t present = 0;
  if (!kinrt_get_cpu_features(&present)) {
    fail(function, KIN_ERROR_DEVICE, "KIN_MAX_CPU must be one of ",
         "cpu, x86_64_v2, x86_64_v3 and x86_64_v4");
    return NULL;
  }
  const kin_export_variant *variant = function->variants;
  const kin_export_variant *last = variant + function->num_variants - 1;
  while (variant != last && (variant->features & ~present))
    ++variant;
  if (!(variant->needed_features & ~present))
    return variant;
  fail(function, KIN_ERROR_DEVICE, "this machine cannot run code for ",
       variant->needed_hardware);
  return NULL;
}

static bool pass_parameters(const frame *call) {
  const kin_export *function = call->function;
  void **next = call->addresses;
  for (int64_t i = 0; i < function->num_arguments; ++i) {
    slot *argument = &call->slots[i];
    if (!is_array(argument->type)) {
      *next++ = call->values[i];
      continue;
    }
    if (!kinrt_borrow_array(function, i, call->values[i], argument->value))
      return false;
    argument->copy = argument->value->block;
    // Addresses cannot tell whose view a result is, since arguments overlap.
    if (call->shares_all)
      argument->value->block = kinrt_lent_block(i);
    argument->original = argument->value->block;
    for (int64_t word = 0; word < count_words(argument->type); ++word)
      *next++ = (int64_t *)argument->value + word;
  }
  for (int64_t i = 0; i < function->num_results; ++i) {
    if (!call->values[function->num_arguments + i])
      return fail(function, KIN_ERROR_ASSERTION,
                  "the pointer for a result is null", "");
    *next++ = call->slots[function->num_arguments + i].value;
  }
  return true;
}

static bool is_same_place(const kin_device_id *a, const kin_device_id *b) {
  if (!a || !b)
    return a == b;
  return a->ordinal == b->ordinal && strcmp(a->driver, b->driver) == 0;
}

/// The first slot before `result` that had its block.
static int64_t find_block(const frame *call, const slot *result) {
  for (const slot *other = call->slots; other != result; ++other)
    if (is_array(other->type) && other->original == result->original &&
        is_same_place(other->type->device, result->type->device))
      return other - call->slots;
  return KIN_EXPORT_NO_LENDER;
}

static bool repeats_block(const frame *call, const slot *result) {
  return find_block(call, result) != KIN_EXPORT_NO_LENDER;
}

/// Whether `result` can keep its block: that of no argument, global or earlier
/// result. An export's array on a device must also start there.
static bool keeps_block(const frame *call, const slot *result) {
  if (!result->type->device)
    return kin_claim(result->original);
  return !repeats_block(call, result) &&
         (call->shares_all ||
          kinrt_array_data(result->type, result->value) == result->original);
}

/// The slot that `result` may stay a view of.
static int64_t find_lender(const frame *call, const slot *result) {
  if (call->shares_all)
    return find_block(call, result);
  const kinrt_memref *view = result->value;
  for (int64_t i = 0; call->lenders && i < call->function->num_arguments; ++i) {
    const slot *argument = &call->slots[i];
    if (is_array(argument->type) && argument->value->base == view->base &&
        argument->value->block == view->block)
      return i;
  }
  return KIN_EXPORT_NO_LENDER;
}

static bool lend(const frame *call, const slot *result, int64_t lender) {
  call->lenders[result - call->slots - call->function->num_arguments] = lender;
  // An empty array's data is its block, which must then be a real address.
  if (call->shares_all)
    result->value->block = result->value->base;
  return true;
}

static bool own_array(const frame *call, slot *result) {
  const kin_export_type *type = result->type;
  kinrt_memref *memref = result->value;
  result->original = memref->block;
  int64_t lender = find_lender(call, result);
  if (lender != KIN_EXPORT_NO_LENDER) {
    // All globals have one mark for a block, so none lends to another.
    bool is_global = lender >= call->function->num_arguments &&
                     !call->slots[lender].is_owned;
    return lend(call, result, is_global ? KIN_EXPORT_STATIC_LENDER : lender);
  }
  if (!keeps_block(call, result)) {
    if (call->shares_all)
      return lend(call, result, KIN_EXPORT_STATIC_LENDER);
    if (!kinrt_copy_array(type, memref, call->function->location))
      return false;
    if (!type->device)
      kin_claim(memref->block);
  }
  result->is_owned = true;
  return kinrt_hand_over(kinrt_array_data(type, memref), memref->block,
                         type->device) ||
         fail(call->function, KIN_ERROR_OUT_OF_MEMORY, "out of memory", "");
}

/// The failed call has freed its blocks on devices, but not those it gave up.
static void disown_array(const slot *result) {
  kinrt_take_back(kinrt_array_data(result->type, result->value));
  if (!result->type->device)
    free(result->value->block);
}

static void own_results(const frame *call) {
  const kin_export *function = call->function;
  slot *first = call->slots + function->num_arguments;
  slot *end = first + function->num_results;
  for (slot *result = first; result != end; ++result)
    if (is_array(result->type) && !own_array(call, result))
      return;
  // Only now is it certain that no other copy needs a view's block.
  for (slot *result = first; result != end; ++result)
    if (result->type->device && result->value->block != result->original &&
        !repeats_block(call, result))
      kin_device_free(result->type->device, result->original,
                      function->location);
}

static void run(void *argument) {
  const frame *call = argument;
  const kin_export_variant *variant = choose_variant(call->function);
  if (!variant || !pass_parameters(call))
    return;
  variant->entry(call->addresses);
  if (*kin_status() == KIN_OK)
    own_results(call);
  for (int64_t i = 0; i < call->function->num_arguments; ++i)
    kin_free(call->slots[i].copy);
}

static void store_result(const slot *result, void *to) {
  const kin_export_type *type = result->type;
  if (!is_array(type)) {
    memcpy(to, result->value, type->element_bytes);
    return;
  }
  kinrt_c_array *array = to;
  array->data = kinrt_array_data(type, result->value);
  memcpy(array->shape, result->value->shape, 2 * type->rank * sizeof(int64_t));
}

static int call_export(const kin_export *function, void *const *values,
                       int64_t *lenders, bool shares_all, kin_error *error) {
  for (int64_t i = 0; lenders && i < function->num_results; ++i)
    lenders[i] = KIN_EXPORT_NO_LENDER;
  int64_t count = function->num_arguments + function->num_results;
  int64_t num_words = 0;
  for (int64_t i = 0; i < count; ++i)
    num_words += count_words(&function->types[i]);
  slot slots[count + 1];
  int64_t *words = alloca((num_words + 1) * sizeof *words);
  void *addresses[num_words + 1];
  for (int64_t i = 0, word = 0; i < count; ++i) {
    slots[i] = (slot){.type = &function->types[i],
                      .value = (kinrt_memref *)&words[word]};
    word += count_words(slots[i].type);
  }

  frame call = {function, values, slots, addresses, lenders, shares_all};
  // A device may still fail after the results have been made.
  int code = kin_call(run, &call, error);
  for (int64_t i = function->num_arguments; i < count; ++i) {
    if (code == KIN_OK)
      store_result(&slots[i], values[i]);
    else if (slots[i].is_owned)
      disown_array(&slots[i]);
  }
  return code;
}

int kin_export_call(const kin_export *function, void *const *values,
                    kin_error *error) {
  return call_export(function, values, NULL, false, error);
}

int kin_export_call_lending(const kin_export *function, void *const *values,
                            int64_t *lenders, kin_error *error) {
  return call_export(function, values, lenders, false, error);
}

int kin_export_call_sharing(const kin_export *function, void *const *values,
                            int64_t *lenders, kin_error *error) {
  return call_export(function, values, lenders, true, error);
}
