"""Sends what the decorators make to another process, which compiles it again.

Overloads live in a registry and not in the functions that call them, so an ordinary
pickle would leave them behind. Suppose that a script has

    @kin.overload(operator.add, hardware="dpu")
    def subtract(a, b): ...

    f = kin.jit(lambda a, b: a + b, hardware="dpu")

To pickle `f`, `uses` follows the names and operators in its source and finds
`subtract`. `pickler` writes both with their source. The worker does not register
`subtract`: `state` puts it in a scope, which only `f` and its callees see.
"""
