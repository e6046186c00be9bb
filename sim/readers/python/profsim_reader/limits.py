"""The limits of a reading. docs/python-scripts.md states them."""

FILE_BYTES = 2 << 20
NOTEBOOK_BYTES = 64 << 20
SOURCE_BYTES = 8 << 20
STEPS = 600_000
QUIET_LOOP_STEPS = 30_000
CALL_DEPTH = 100
PASSES = 10**15
INTEGER_BITS = 4096
TEXT_LENGTH = 100_000
ITEMS = 10_000
PROFILERS = 1000
READINGS = 8


class InputError(Exception):
    """The file or its flags are bad input."""

    def __init__(self, message: str, at: "tuple[str, int, int]") -> None:
        super().__init__(message)
        self.at = at


class Halt(Exception):
    """The reading cannot go on. The message is a whole sentence, with {here} for the position."""
