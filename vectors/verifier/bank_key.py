"""A bank key, which is the group Q. An element is its 384 bytes."""

from collections.abc import Sequence
from math import gcd

from .encoding import integer, labelled_hash, listed, record, sized, unsigned
from .refusal import require


class BankKey:
    element_size = 384

    def __init__(self, encoded: bytes) -> None:
        with record(encoded) as reader:
            self._modulus, *bases = (reader.integer() for _ in range(8))
        require(self._modulus > 0 and self._modulus.bit_length() == 3072, "a modulus does not have 3072 bits")
        require(all(0 < base < self._modulus for base in bases), "a base is not below its modulus")
        self.generators = [self.element(base.to_bytes(self.element_size)) for base in bases]
        self.key_id = labelled_hash("quid bank key", sized(encoded))

    def id(self) -> bytes:
        named = listed([sized(generator) for generator in self.generators])
        return labelled_hash("quid zkp group", unsigned(2, 32), integer(self._modulus), b"\0", named)

    def element(self, data: bytes) -> bytes:
        number = int.from_bytes(data)
        require(number < self._modulus, "an element is not below the modulus")
        require(gcd(number, self._modulus) == 1, "an element is no unit")
        return data

    def product(self, powers: Sequence[tuple[bytes, int]]) -> bytes:
        total = 1
        for base, exponent in powers:
            total = total * pow(int.from_bytes(base), exponent, self._modulus) % self._modulus
        return total.to_bytes(self.element_size)

    def matches(self, product: bytes, first_message: bytes) -> bool:
        return self.product([(product, 2)]) == self.product([(self.element(first_message), 2)])
