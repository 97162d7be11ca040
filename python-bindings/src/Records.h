//===- Records.h - Values that compiled code keeps in memory ----*- C++ -*-===//
//
// A record has the fields of a value one after another, each at a multiple of 8
// bytes. kin/frontend/ir/records.py and lists.py write the same layouts:
//
//   (1.5, [7])  ->  {1.5, Descriptor} -> ListHeader{1, 1, Descriptor} -> {7}
//
//===----------------------------------------------------------------------===//

#ifndef KIN_PYTHON_RECORDS_H
#define KIN_PYTHON_RECORDS_H

#include "Scalars.h"

#include <bit>
#include <vector>

namespace kin {

/// A memref of rank 1, as MLIR lays it out.
struct Descriptor {
  char *block;
  char *data;
  int64_t offset;
  int64_t size;
  int64_t stride;
};

struct ListHeader {
  int64_t numReferences;
  int64_t length;
  Descriptor items;
};

/// The type of a record, or of an argument that is no number and no array.
struct Form {
  /// kin/frontend/ir/forms.py has the same numbers.
  enum Kind : uint8_t {
    Number,
    Array,
    List,
    Tuple,
    Optional,
    Choice,
    Constant,
    Buffer,
    Generator
  };

  /// Takes a tuple of a kind, an object, a rank and the parts.
  explicit Form(nb::handle description);

  /// What it takes as an item of a list, where numbers are packed.
  size_t getStride() const { return kind == Number ? scalar.bytes : bytes; }

  Kind kind;
  /// A dtype, the class of a tuple, a choice's values, or the constant.
  nb::object object;
  int rank;
  std::vector<Form> parts;
  Scalar scalar;
  size_t bytes = 0;
  /// Whether a record of it holds references.
  bool isCounted = false;
};

/// An array in a record. Its owner follows its strides.
struct StoredArray {
  const int64_t *getSizes() const { return &offset + 1; }
  const Descriptor &getOwner(int rank) const {
    return *reinterpret_cast<const Descriptor *>(getSizes() + (2L * rank));
  }

  char *block;
  char *data;
  int64_t offset;
};

/// Stands for a block that must not be freed, as any odd address does.
inline char *getLentBlock() { return std::bit_cast<char *>(uintptr_t{1}); }

/// Keeps an array's block, which is not empty, for as long as the result lives.
nb::object shareBlock(const Descriptor &owner);

/// Gives up the references that a record holds.
void releaseRecord(const Form &form, const char *record);

/// The same for one reference to a list whose items have `form`.
void releaseList(const Form &form, ListHeader &list);

} // namespace kin

#endif // KIN_PYTHON_RECORDS_H
