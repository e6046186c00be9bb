"""The meaning of Python itself."""
