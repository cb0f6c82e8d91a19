"""The group G. An element is its compressed form. Nothing here is secret, so nothing takes constant time."""

from collections.abc import Sequence
from itertools import count

from .encoding import integer, labelled_hash, listed, sized, unsigned
from .refusal import require

# From FIPS 186: y^2 = x^3 - 3x + B modulo PRIME.
PRIME = 2**256 - 2**224 + 2**192 + 2**96 - 1
B = 0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B
ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551

IDENTITY = bytes(33)

Affine = tuple[int, int]


def _decompress(element: bytes) -> Affine | None:
    """None if the bytes are no point."""
    x = int.from_bytes(element[1:])
    if len(element) != 33 or element[0] not in (2, 3) or x >= PRIME:
        return None
    square = (x**3 - 3 * x + B) % PRIME
    y = pow(square, (PRIME + 1) // 4, PRIME)
    if y * y % PRIME != square:
        return None
    return x, (y if y % 2 == element[0] % 2 else PRIME - y)


def _add(first: Affine | None, second: Affine | None) -> Affine | None:
    """None is the identity."""
    if first is None or second is None:
        return first or second
    (x1, y1), (x2, y2) = first, second
    if x1 != x2:
        slope = (y2 - y1) * pow(x2 - x1, -1, PRIME)
    elif y1 == y2:
        slope = 3 * (x1 * x1 - 1) * pow(2 * y1, -1, PRIME)
    else:
        return None
    x3 = (slope * slope - x1 - x2) % PRIME
    return x3, (slope * (x1 - x3) - y1) % PRIME


def point(text: str) -> bytes:
    candidates = (b"\2" + labelled_hash("quid zkp point", sized(text.encode()), unsigned(i, 32)) for i in count())
    return next(candidate for candidate in candidates if _decompress(candidate))


GENERATORS = g, h, h1, h2, f, gprime = [point(f"quid cash {name}") for name in ("g", "h", "h1", "h2", "f", "g'")]


class Curve:
    element_size = 33

    def id(self, generators: int) -> bytes:
        named = listed([sized(generator) for generator in GENERATORS[:generators]])
        return labelled_hash("quid zkp group", unsigned(0, 32), integer(PRIME), b"\1", integer(ORDER), named)

    def element(self, data: bytes) -> bytes:
        require(_decompress(data) is not None, "a point is not on the curve")
        return data

    def product(self, powers: Sequence[tuple[bytes, int]]) -> bytes:
        """The bases must be valid elements."""
        terms = [(_decompress(base), exponent % ORDER) for base, exponent in powers]
        total = None
        for bit in reversed(range(256)):
            total = _add(total, total)
            for base, exponent in terms:
                if exponent >> bit & 1:
                    total = _add(total, base)
        return IDENTITY if total is None else bytes([2 + total[1] % 2]) + total[0].to_bytes(32)

    def matches(self, product: bytes, first_message: bytes) -> bool:
        return product == first_message


G = Curve()
