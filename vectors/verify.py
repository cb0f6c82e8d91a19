"""Runs the second verifier on every vector, and fails unless it comes to each recorded verdict."""

import argparse
import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from verifier import steps
from verifier.community import Community
from verifier.refusal import InvalidError

Check = Callable[[Community, Any], dict[str, bytes]]

CHECKS: Mapping[str, Check] = {"coins": steps.check_coin, "passes": steps.check_pass, "contracts": steps.check_contract}


def judge(check: Check, community: Community, given: object) -> tuple[dict[str, object], str]:
    """The verdict as a vector records it, and the verifier's own words."""
    try:
        output = {name: value.hex() for name, value in check(community, given).items()}
    except InvalidError as error:
        return {"verdict": "invalid", "fails": error.step}, f"{error.step}: {error}"
    return {"verdict": "valid", "output": output}, "valid"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent, help="where the vectors are")
    folder = parser.parse_args().folder

    public = json.loads((folder / "community.json").read_bytes())
    community = Community(bytes.fromhex(public["id"]), [bytes.fromhex(signed) for signed in public["parameters"]])
    agreements = []
    for kind, check in CHECKS.items():
        for vector in json.loads((folder / f"{kind}.json").read_bytes()):
            recorded = {key: vector[key] for key in ("verdict", "fails", "output") if key in vector}
            found, words = judge(check, community, vector["input"])
            agreements.append(found == recorded)
            print(f"{kind}: {vector['reason']} ({words})")
            if found != recorded:
                print(f"  FAILED: found {found}, but the vector has {recorded}")
    print(f"{agreements.count(True)} passed, {agreements.count(False)} failed")
    return 0 if agreements and all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
