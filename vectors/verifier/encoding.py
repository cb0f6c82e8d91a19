"""Values, records and labelled hashes."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from .refusal import require

T = TypeVar("T")


def unsigned(value: int, bits: int) -> bytes:
    return value.to_bytes(bits // 8)


def sized(data: bytes) -> bytes:
    return unsigned(len(data), 32) + data


def listed(items: Sequence[bytes]) -> bytes:
    return unsigned(len(items), 32) + b"".join(items)


def integer(value: int) -> bytes:
    return bytes([value < 0]) + sized(abs(value).to_bytes((value.bit_length() + 7) // 8))


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def labelled_hash(label: str, *fields: bytes) -> bytes:
    return sha256(b"\1" + sized(label.encode()) + b"".join(fields))


class Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.position = 0

    def take(self, size: int) -> bytes:
        require(self.position + size <= len(self._data), "the data ends too soon")
        self.position += size
        return self._data[self.position - size : self.position]

    def since(self, start: int) -> bytes:
        """Each value has one form, so the bytes that were read are also those to hash."""
        return self._data[start : self.position]

    def unsigned(self, bits: int, most: int | None = None) -> int:
        value = int.from_bytes(self.take(bits // 8))
        require(most is None or value <= most, "a number is too large")
        return value

    def flag(self) -> bool:
        return self.unsigned(8, most=1) == 1

    def sized(self) -> bytes:
        return self.take(self.unsigned(32))

    def listed(self, item: Callable[["Reader"], T], most: int = 65_536) -> list[T]:
        return [item(self) for _ in range(self.unsigned(32, most))]

    def integer(self) -> int:
        negative, magnitude = self.flag(), self.sized()
        require(len(magnitude) <= 8192, "an integer is too long")
        require(magnitude[0] != 0 if magnitude else not negative, "an integer is not in its one form")
        return int.from_bytes(magnitude) * (-1 if negative else 1)

    def time(self) -> int:
        value = int.from_bytes(self.take(8), signed=True)
        require(abs(value) <= 2**48, "a time is out of range")
        return value

    def credits(self) -> int:
        return self.unsigned(64, most=2**44)


@contextmanager
def record(data: bytes, version: int = 1) -> Iterator[Reader]:
    """The body of the `with` must read the whole record."""
    reader = Reader(data)
    require(reader.unsigned(8) == version, "a record has another version")
    yield reader
    require(reader.position == len(data), "bytes are left over")
