"""MLIR through the extension: contexts, hardware, providers, modules and failures."""
