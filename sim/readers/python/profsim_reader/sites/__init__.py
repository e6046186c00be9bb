"""An answer for each place where a profiler is made, read outward from it."""
