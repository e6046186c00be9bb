"""A checkpoint counts validation batches in its last epoch alone, so those of earlier ones are worked out."""

from __future__ import annotations

import math


def validation_count(batch_count: int, epoch_length: int, interval: float, epoch_interval: int | None) -> int:
    """The passes of validation that so many training batches bring. `interval` is in batches, or infinite."""
    if batch_count <= 0 or epoch_length <= 0:
        return 0
    batches = epoch_length if math.isinf(interval) else int(interval)
    if epoch_interval is None:
        return batch_count // batches
    epoch_count, rest = divmod(batch_count, epoch_length)
    in_last_epoch = rest // batches if (epoch_count + 1) % epoch_interval == 0 else 0
    return epoch_count // epoch_interval * (epoch_length // batches) + in_last_epoch
