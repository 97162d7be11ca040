"""Holds the extension's place. Python prefers the built one, where that is beside this.

It also shows import-linter, which reads only sources, that `_kin` is a module.
"""

raise ImportError("kin's extension is not built; install the package with pip")
