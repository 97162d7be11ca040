"""The rules for arrays."""
