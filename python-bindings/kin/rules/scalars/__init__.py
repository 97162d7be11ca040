"""The rules for numbers."""
