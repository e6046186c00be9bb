"""What the reader and the core say to one another."""

from typing import Any, Callable

# As the json module gives and takes it. The core checks its form.
Json = Any
Ask = Callable[[Json], Json]
