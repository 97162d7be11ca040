//===- Records.cpp - Values that compiled code keeps in memory ------------===//

#include "Records.h"

#include <algorithm>
#include <atomic>

using namespace kin;

static constexpr size_t kWordBytes = 8;

Form::Form(nb::handle description)
    : kind(static_cast<Kind>(nb::cast<int>(description[0]))),
      object(description[1]), rank(nb::cast<int>(description[2])) {
  for (nb::handle part : nb::object(description[3]))
    parts.emplace_back(part);
  if (kind == Number || kind == Array)
    scalar = Scalar::fromDType(reinterpret_cast<PyArray_Descr *>(object.ptr()));
  isCounted = kind == Array || kind == List;
  if (kind == Number)
    bytes = std::max<size_t>(scalar.bytes, kWordBytes);
  else if (kind == Array)
    bytes = sizeof(StoredArray) + (2 * kWordBytes * rank) + sizeof(Descriptor);
  else if (kind == List)
    bytes = sizeof(Descriptor);
  else if (kind == Optional || kind == Choice)
    bytes = kWordBytes;
  if (kind == Tuple || kind == Optional)
    for (const Form &part : parts) {
      bytes += part.bytes;
      isCounted |= part.isCounted;
    }
}

static void freeBlock(char *block) {
  if (std::bit_cast<uintptr_t>(block) % 2 == 0)
    std::free(block);
}

/// `kin.allocate` keeps it at the end of the block.
static std::atomic_ref<int64_t> getCount(const Descriptor &owner) {
  char *end = owner.data + owner.offset + owner.size;
  return std::atomic_ref(*reinterpret_cast<int64_t *>(end - kWordBytes));
}

static void releaseBlock(const Descriptor &owner) {
  if (owner.size != 0 && --getCount(owner) == 0)
    freeBlock(owner.block);
}

nb::object kin::shareBlock(const Descriptor &owner) {
  auto kept = std::make_unique<Descriptor>(owner);
  nb::capsule shared(kept.get(), [](void *given) noexcept {
    releaseBlock(
        *std::unique_ptr<Descriptor>(static_cast<Descriptor *>(given)));
  });
  ++getCount(*kept.release());
  return shared;
}

void kin::releaseList(const Form &form, ListHeader &list) {
  if (--list.numReferences != 0)
    return;
  for (int64_t i = 0; form.isCounted && i < list.length; ++i)
    releaseRecord(form, list.items.data + (i * form.bytes));
  freeBlock(list.items.block);
}

void kin::releaseRecord(const Form &form, const char *record) {
  if (form.kind == Form::Array) {
    releaseBlock(
        reinterpret_cast<const StoredArray *>(record)->getOwner(form.rank));
  } else if (form.kind == Form::List) {
    const auto &stored = *reinterpret_cast<const Descriptor *>(record);
    auto &list = *reinterpret_cast<ListHeader *>(stored.data);
    releaseList(form.parts.front(), list);
    if (list.numReferences == 0)
      freeBlock(stored.block);
  } else if (form.isCounted) {
    // An absent value has references too, to nothing.
    record += form.kind == Form::Optional ? kWordBytes : 0;
    for (const Form &part : form.parts) {
      releaseRecord(part, record);
      record += part.bytes;
    }
  }
}
