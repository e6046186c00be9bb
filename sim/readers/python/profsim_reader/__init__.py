"""Reads a Python program without running it, and says which profiler calls it makes."""
