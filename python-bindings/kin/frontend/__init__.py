"""The compiler from Python functions to Kin IR text.

Types are found by emitting: a rule writes its ops and returns a typed `Value`, and a
loop is emitted again until its variables' types have settled. The package
`kin.rules` says what Python's operations mean, with a `Builder` to write through.
"""
