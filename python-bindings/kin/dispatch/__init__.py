"""The decorators that compile functions and declare their overloads."""
