"""Sends what the decorators make to another process, which compiles it again."""
