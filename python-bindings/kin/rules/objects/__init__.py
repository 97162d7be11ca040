"""The rules for tuples, ranges, iterators, and objects known at compile time."""
