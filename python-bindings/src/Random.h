//===- Random.h - The stream of np.random's functions -----------*- C++ -*-===//

#ifndef KIN_PYTHON_RANDOM_H
#define KIN_PYTHON_RANDOM_H

#include "Support.h"

namespace kin {

/// While it lives, this thread draws from NumPy's global generator, unless
/// another thread is doing so. It needs the GIL to start and to end.
class SharedStream {
public:
  SharedStream();
  SharedStream(const SharedStream &) = delete;
  SharedStream &operator=(const SharedStream &) = delete;
  ~SharedStream();

private:
  bool isShared = false;
};

} // namespace kin

#endif // KIN_PYTHON_RANDOM_H
