"""The check of an Ed25519 signature, by RFC 8032 and the section "Signatures" of docs/test-vectors.md."""

import hashlib
from dataclasses import dataclass

from .encoding import labelled_hash

PRIME = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, PRIME) % PRIME
BASE = (4 * pow(5, -1, PRIME) % PRIME).to_bytes(32, "little")

Affine = tuple[int, int]


def _decompress(data: bytes) -> Affine | None:
    sign, y = divmod(int.from_bytes(data, "little"), 2**255)
    square = (y * y - 1) * pow(D * y * y + 1, -1, PRIME) % PRIME
    root = pow(square, (PRIME + 3) // 8, PRIME)
    for x in (root, root * pow(2, (PRIME - 1) // 4, PRIME) % PRIME):
        if x * x % PRIME == square:
            return (x if x % 2 == sign else -x % PRIME), y % PRIME
    return None


def _add(first: Affine, second: Affine) -> Affine:
    (x1, y1), (x2, y2) = first, second
    twist = D * x1 * x2 * y1 * y2 % PRIME
    x3 = (x1 * y2 + x2 * y1) * pow(1 + twist, -1, PRIME)
    y3 = (y1 * y2 + x1 * x2) * pow(1 - twist, -1, PRIME)
    return x3 % PRIME, y3 % PRIME


def _multiply(times: int, point: Affine) -> Affine:
    total = (0, 1)
    for bit in reversed(range(times.bit_length())):
        total = _add(total, total)
        if times >> bit & 1:
            total = _add(total, point)
    return total


def _verify(key: bytes, message: bytes, signature: bytes) -> bool:
    r, s = signature[:32], int.from_bytes(signature[32:], "little")
    base, public = _decompress(BASE), _decompress(key)
    if base is None or public is None or s >= ORDER:
        return False
    k = int.from_bytes(hashlib.sha512(r + key + message).digest(), "little") % ORDER
    x, y = _add(_multiply(s, base), _multiply(k, (-public[0], public[1])))
    return (y + x % 2 * 2**255).to_bytes(32, "little") == r


@dataclass(frozen=True)
class Signed:
    label: str
    value: bytes
    signature: bytes

    def is_by(self, key: bytes) -> bool:
        return _verify(key, labelled_hash(self.label, self.value), self.signature)
