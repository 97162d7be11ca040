//===- Ziggurat.h - A Generator's normal numbers ----------------*- C++ -*-===//

#ifndef KIN_PYTHON_ZIGGURAT_H
#define KIN_PYTHON_ZIGGURAT_H

namespace kin {

/// Call it, with the GIL, before compiled code draws from a `Generator`.
void prepareZiggurat();

} // namespace kin

#endif // KIN_PYTHON_ZIGGURAT_H
