"""Makes a fix in Python source. The core says what to change and where, and reads the result back."""
