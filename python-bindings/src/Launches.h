//===- Launches.h - Waiting for queued launches -----------------*- C++ -*-===//

#ifndef KIN_PYTHON_LAUNCHES_H
#define KIN_PYTHON_LAUNCHES_H

namespace kin {

/// Waits for this thread's launches, which may use any array, and throws the
/// error of one that failed. It costs nothing until a launch has been queued.
void waitForLaunches();

} // namespace kin

#endif // KIN_PYTHON_LAUNCHES_H
