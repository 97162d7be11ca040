"""Tuples, ranges, iterables and the objects that exist only at compile time."""
