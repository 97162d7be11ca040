//===- Memory.cpp - The memory of devices ---------------------------------===//

#include "kin-c/Memory.h"

#include "Runtime/Devices/Device.h"

/// Runs `work` as a call, so that its failure is handed over.
template <typename Work>
static int call(kin_error *error, Work work) {
  return kin_call([](void *given) { (*static_cast<Work *>(given))(); }, &work,
                  error);
}

static kin_device_id toDevice(KinPlace place) {
  return {place.driver, place.ordinal};
}

int kinDeviceAllocate(KinPlace place, int64_t bytes, void **address,
                      kin_error *error) {
  kin_device_id device = toDevice(place);
  return call(error,
              [&] { *address = kin_device_alloc(&device, bytes, nullptr); });
}

int kinDeviceFree(KinPlace place, void *address, kin_error *error) {
  kin_device_id device = toDevice(place);
  return call(error, [&] { kin_device_free(&device, address, nullptr); });
}

int kinDeviceCopy(KinView to, KinView from, int64_t rank, const int64_t *sizes,
                  int64_t elementBytes, kin_error *error) {
  kin_device_id target = toDevice(to.place), source = toDevice(from.place);
  kin_device_view written = {target.driver ? &target : nullptr, to.first,
                             to.strides};
  kin_device_view read = {source.driver ? &source : nullptr, from.first,
                          from.strides};
  return call(error, [&] {
    if (written.device || read.device)
      kin_device_copy(&written, &read, rank, sizes, elementBytes, nullptr);
    else
      kin_fail(KIN_ERROR_DEVICE, nullptr,
               "neither side of the copy is on a device", nullptr, 0);
  });
}
