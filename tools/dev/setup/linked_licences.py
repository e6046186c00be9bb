"""Print the licences of the libraries inside a release, from the conda environment that built it.

python linked_licences.py ENVIRONMENT
"""

import json
import sys
from pathlib import Path

# GCC's runtime is inside too, under an exception that asks for no notice.
LINKED = (
    "cli11",
    "fmt",
    "libboost-headers",
    "nanobind",
    "rapidcheck",
    "rapidjson",
    "tomlplusplus",
    "yaml-cpp",
    "zlib",
)


def main(environment: str) -> None:
    records = [json.loads(path.read_bytes()) for path in Path(environment, "conda-meta").glob("*.json")]
    by_name = {record["name"]: record for record in records}
    print("The profsim command and wheel hold code of these libraries, under these licences.")
    for name in LINKED:
        record = by_name[name]
        folder = Path(record["link"]["source"], "info", "licenses")
        texts = [path for path in sorted(folder.rglob("*")) if path.is_file()]
        if not texts:
            sys.exit(f"{name}'s licence is not in {folder}. Remove {environment}, and run this again.")
        print(f"\n==== {name} {record['version']} ({record['license']}) ====\n")
        for path in texts:
            print(path.read_text(encoding="utf-8"))


if __name__ == "__main__":
    main(sys.argv[1])
