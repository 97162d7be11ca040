"""Finds a function's syntax tree, and analyses it without types."""
