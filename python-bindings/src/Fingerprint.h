//===- Fingerprint.h - The types of arguments, as words ---------*- C++ -*-===//

#ifndef KIN_PYTHON_FINGERPRINT_H
#define KIN_PYTHON_FINGERPRINT_H

#include "Function.h"

namespace kin {

/// Calls with equal fingerprints can run the same compiled function.
class Fingerprint {
public:
  explicit Fingerprint(Arguments arguments) {
    for (PyObject *value : arguments)
      add(value, 0);
  }

  /// Whether the words say all that matters of the arguments.
  bool isComplete() const { return !hasUnknown && size <= kCapacity; }
  bool hasProducer() const { return foundProducer; }
  /// It must be complete.
  std::span<const uintptr_t> getWords() const { return {words, size}; }

private:
  static constexpr size_t kCapacity = 128;

  void add(PyObject *value, int depth);
  void addArray(PyObject *value, const Array &array);
  void addOther(PyObject *value, int depth);

  void push(uintptr_t word) {
    if (size < kCapacity)
      words[size] = word;
    ++size;
  }

  uintptr_t words[kCapacity];
  size_t size = 0;
  bool hasUnknown = false;
  bool foundProducer = false;
};

/// A word is odd, or else the address of an object that it stands for. Whoever
/// keeps the word keeps the object, so that no other gets its address.
inline PyObject *getObject(uintptr_t word) {
  return word % 2 == 0 ? std::bit_cast<PyObject *>(word) : nullptr;
}

/// Whether `value` is a `_kin.DispatcherBase`.
bool isDispatcher(PyObject *value);

/// It changes whenever compiled code may have become stale.
uint64_t getEpoch();

} // namespace kin

#endif // KIN_PYTHON_FINGERPRINT_H
