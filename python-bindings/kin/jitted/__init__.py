"""`kin.jit`: functions that are compiled for the types of each call."""
