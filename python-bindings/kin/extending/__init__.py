"""The decorators that declare overloads, intrinsics and C functions."""
