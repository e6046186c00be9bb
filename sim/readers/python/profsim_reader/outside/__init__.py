"""Code and values that the source does not show."""
