//===- Image.h - What the back end hands the OpenCL driver --------*- C -*-===//
//
// An image is SPIR-V. Tables that do not fit constant memory come before it,
// and reach each of its kernels as a buffer, since a device need not have
// program-scope variables.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_BACKEND_SPIRV_DRIVER_IMAGE_H
#define KIN_BACKEND_SPIRV_DRIVER_IMAGE_H

/// These eight bytes are followed by the size of the tables, in 64 bits, and
/// then the tables. The size is a multiple of four.
#define KINRT_CL_TABLES "KINTABL1"

#endif // KIN_BACKEND_SPIRV_DRIVER_IMAGE_H
