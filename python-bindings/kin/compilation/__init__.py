"""What jitted functions, ufuncs and kernels share to compile what a call needs."""
