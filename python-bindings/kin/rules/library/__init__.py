"""NumPy's functions, written in the compiled subset on top of a few primitives."""
