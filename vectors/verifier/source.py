"""The id of a ZKPDL program, from its text."""

import re
from collections.abc import Sequence
from pathlib import Path

from .encoding import integer, labelled_hash, listed, sized

PROGRAMS = Path(__file__).resolve().parents[2] / "core/cashlib/programs"


def program_id(name: str, group_ids: Sequence[bytes], **definitions: int) -> bytes:
    text = re.sub(rb"//[^\r\n]*", b"", (PROGRAMS / f"{name}.zkp").read_bytes())
    tokens = [*re.findall(rb"\w+|[:<>!]=|\S", text), b""]
    defined = b"".join(sized(key.encode()) + integer(value) for key, value in definitions.items())
    source = labelled_hash("quid zkp source", sized(listed([sized(token) for token in tokens]) + defined))
    return labelled_hash("quid zkp program", source, listed(group_ids))
