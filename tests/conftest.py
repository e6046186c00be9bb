import sys
from pathlib import Path

# Last, so that the source of `profsim` does not hide the installed package and its compiled part.
sys.path.append(str(Path(__file__).resolve().parents[1] / "tools" / "python"))
