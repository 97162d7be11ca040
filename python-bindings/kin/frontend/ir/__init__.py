"""Typed values, and writing their ops as text."""
