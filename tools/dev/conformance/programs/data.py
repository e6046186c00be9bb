"""Loaders, with lengths that the source gives or that only a file does."""

from __future__ import annotations

from programs.draft import Draft, fill
from programs.values import number

ROWS = """
    class $name(torch.utils.data.Dataset):
        def __init__(self, size):
            self.points = torch.randn(size, 3)

        def __len__(self):
            return len(self.points)

        def __getitem__(self, index):
            return self.points[index]
    """
READ_ROWS = """
    def $name(path):
        with open(path) as file:
            return torch.tensor([[float(cell) for cell in line.split(',')] for line in file])
    """


def rows(draft: Draft, row_count: int, batch_count: int, phase: str) -> str:
    """A data set. One read from a file has its number of batches told as a fact, so a phase has just one."""
    if draft.maybe(0.3) and draft.is_first(f"file for {phase}"):
        draft.program.forms.add("data: a file, its length told")
        draft.program.files[f"{phase}.csv"] = "1,2,3\n" * row_count
        draft.program.facts.append(f"data.{phase}={batch_count}")
        path = f"os.path.join(os.path.dirname(__file__), '{phase}.csv')"
        return f"{draft.helper('read_rows', READ_ROWS)}({path})"
    count = number(draft, row_count, f"{phase}_rows")
    if draft.maybe(0.3, "data: own Dataset"):
        return f"{draft.helper('Rows', ROWS)}({count})"
    return f"torch.randn({count}, 3)"


def data_loader(draft: Draft, batch_count: int, phase: str) -> str:
    template = draft.form("loader", plain_chance=0.3)["text"]
    size = draft.rng.choice([1, 2, 4])
    spare = draft.rng.randrange(size)
    row_count = batch_count * size + (spare if "drop_last" in template else -spare)
    data_set = rows(draft, row_count, batch_count, phase) if "$rows" in template else ""
    return fill(template, rows=data_set, row_count=row_count, size=number(draft, size, "batch_size"))


def batches(draft: Draft, batch_count: int, phase: str) -> str:
    """Define something with a length that yields the batches, and return its name."""
    if draft.takes_unknown(0.6):
        name = draft.name(f"{phase}_loader")
        draft.define(draft.form("changed_loader")["text"], name=name, count=batch_count)
        return name
    if draft.maybe(0.3):
        value = fill(draft.form("sequence")["text"], count=number(draft, batch_count, f"{phase}_batches"))
    else:
        value = data_loader(draft, batch_count, phase)
    draft.define("$name = $value", name=(name := draft.name(f"{phase}_loader")), value=value)
    return name
