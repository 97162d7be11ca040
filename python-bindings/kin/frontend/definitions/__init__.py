"""What names mean: the registry of routines and overloads, and the table of rules."""
