"""The compiler from Python functions to Kin IR text.

There is no separate pass of type inference. One walk of the syntax tree emits each
operation, and gets back a typed `Value`. Where that walk had to assume a type, at the
head of a loop or in a recursive call, it is repeated until the types reach a fixed
point. The package `kin.rules` says what each of Python's operations emits.
"""
