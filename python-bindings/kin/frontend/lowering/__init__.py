"""Walks a function's statements and expressions, and emits their IR."""
