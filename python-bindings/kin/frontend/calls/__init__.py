"""Resolves calls, and keeps the function instances of a module."""
