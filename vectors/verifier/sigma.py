"""A proof's bytes, its challenge, and the check of its equations."""

import hmac
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from .encoding import Reader, integer, labelled_hash, record, sha256, sized, unsigned
from .p256 import ORDER
from .refusal import require

# In place of a length, for a secret that is an exponent of G.
EXPONENT = None


class Group(Protocol):
    element_size: int

    def element(self, data: bytes) -> bytes: ...
    def product(self, powers: Sequence[tuple[bytes, int]]) -> bytes: ...
    def matches(self, product: bytes, first_message: bytes) -> bool: ...


Responses = Mapping[str, int]
Powers = Sequence[tuple[bytes, int]]


@dataclass(frozen=True)
class Statement:
    program: bytes
    context: bytes
    given: Sequence[bytes | int]
    # Each secret's length, in the order of the responses.
    secrets: Mapping[str, int | None]
    # Each equation's group, and the powers of right / left for the responses and the challenge.
    equations: Sequence[tuple[Group, Callable[[Responses, int], Powers]]]

    def digest(self) -> bytes:
        numbers = (int.from_bytes(value) if isinstance(value, bytes) else value for value in self.given)
        given = b"".join(map(integer, numbers))
        return labelled_hash("quid zkp statement", self.program, sized(given), sized(self.context))


def _challenge(seed: bytes) -> int:
    """HKDF by RFC 5869. One block is enough."""
    key = hmac.digest(bytes(32), seed, "sha256")
    info = labelled_hash("challenge", unsigned(128, 64))
    return int.from_bytes(hmac.digest(key, info + b"\1", "sha256")[:16])


def _response(reader: Reader, length: int | None) -> int:
    bits = 256 if length is None else length + 257
    value = int.from_bytes(reader.take((bits + 7) // 8))
    require(value < (ORDER if length is None else 2**bits), "a response is out of range")
    return value


class Proof:
    """Reading one checks only the elements that it carries, which its statement then needs."""

    def __init__(self, data: bytes, carried: Sequence[Group]) -> None:
        self._data = data
        reader = Reader(data)
        reader.take(1)
        self.carried = [group.element(reader.take(group.element_size)) for group in carried]

    def verify(self, statement: Statement) -> None:
        with record(self._data) as reader:
            reader.take(sum(map(len, self.carried)))
            head = reader.since(0)
            messages = [reader.take(group.element_size) for group, _ in statement.equations]
            tag = reader.take(16)
            responses = {name: _response(reader, length) for name, length in statement.secrets.items()}
        seed = labelled_hash("quid zkp challenge", statement.digest(), sha256(head), sha256(b"".join(messages)))
        require(tag == seed[:16], "the proof is for another statement")
        challenge = _challenge(seed)
        for number, ((group, powers), message) in enumerate(zip(statement.equations, messages, strict=True), 1):
            require(group.matches(group.product(powers(responses, challenge)), message), f"equation {number} is false")
