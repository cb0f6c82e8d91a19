"""Compiles ZKPDL programs, and makes and verifies their proofs. docs/python.md is the manual."""

import warnings
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, Self, SupportsIndex, TypeAlias, get_args

from . import _native

__all__ = ["CompileError", "Error", "Group", "GroupKind", "InputError", "Inputs", "Program", "ProofError", "Proved"]

Inputs: TypeAlias = Mapping[str, SupportsIndex | Sequence[SupportsIndex]]
"""Values by name. A list under "x" gives x_1, x_2 and so on. An element is its residue or its compressed point."""

GroupKind: TypeAlias = Literal["rsa", "rsa-squared", "schnorr"]

_FULL_STRENGTH_BITS = 3072


class Error(Exception):
    """Any refusal of this package."""


class CompileError(Error):
    """The program is ill-formed, or cannot be proved soundly in its groups."""


class InputError(Error):
    """A group or an input cannot be used, or the statement to prove is false."""


class ProofError(Error):
    """The proof is not valid for these inputs and this context."""


class Group:
    """A group of residues with its generators. P-256 needs no object: give a program the name "p256"."""

    def __init__(self, json: str) -> None:
        """Reads the text of a group file, as `quid zkp group` writes it."""
        with _refusing(InputError):
            self._group = _native.parse_group(json)
        self._json = json

    @classmethod
    def generate(
        cls, kind: GroupKind, *, generators: int, bits: int = _FULL_STRENGTH_BITS, keep_factors: bool = False
    ) -> Self:
        """Makes a new group with hashed generators. An RSA modulus of full strength can take minutes."""
        if kind not in get_args(GroupKind):
            raise InputError("the kind must be rsa, rsa-squared or schnorr")
        if not 512 <= bits <= 8192:
            raise InputError("a modulus has 512 to 8192 bits")
        if not 0 <= generators <= 1024:
            raise InputError("a new group has 0 to 1024 generators")
        if keep_factors and kind == "schnorr":
            raise InputError("only an RSA modulus has factors")
        if bits < _FULL_STRENGTH_BITS:
            warnings.warn(
                f"{bits} bits are for experiments; 128-bit security takes {_FULL_STRENGTH_BITS}", stacklevel=2
            )
        with _refusing(InputError):
            return cls(_native.generate_group(kind, bits, generators, keep_factors))

    def to_json(self, *, with_factors: bool = False) -> str:
        """The text of a group file. `with_factors` adds the secret factors, if this object has them."""
        return self._json if with_factors else self._group.public_json()


@dataclass(frozen=True)
class Proved:
    """A proof, and what the computation block made for it."""

    proof: bytes
    public: dict[str, int]
    """The computed values that the proof block has as given."""
    values: dict[str, int] = field(repr=False)
    """All computed values, secrets included."""


class Program:
    """A compiled program. It is immutable, and many threads can use it at once."""

    def __init__(
        self,
        source: str,
        groups: Mapping[str, Group | Literal["p256"]] | None = None,
        definitions: Mapping[str, SupportsIndex] | None = None,
        *,
        name: str = "program",
    ) -> None:
        """`definitions` are the compile-time integers, and `name` stands for the source in messages."""
        chosen = {key: _native_group(key, group) for key, group in (groups or {}).items()}
        defined = {key: _to_hex(key, number) for key, number in (definitions or {}).items()}
        with _refusing(CompileError):
            self._program = _native.compile(name, source, chosen, defined)
        self._public_names = frozenset(self._program.public_names())
        self._input_names = frozenset(self._program.input_names())

    @property
    def warnings(self) -> list[str]:
        """The compiler's warnings, such as those of unused variables."""
        return self._program.warnings()

    def compute(self, inputs: Inputs | None = None) -> dict[str, int]:
        """Runs the computation block alone, and returns what it drew or assigned."""
        with _refusing(InputError):
            return _from_hex(self._program.compute(self._prover_inputs(inputs)))

    def prove(self, inputs: Inputs | None = None, *, context: bytes | str = b"", self_check: bool = True) -> Proved:
        """Runs the computation block and proves the proof block. The proof is valid only with the same `context`.

        Without `self_check` it is faster, and a false statement gives a proof that verifiers refuse.
        """
        with _refusing(InputError):
            proof, computed = self._program.prove(self._prover_inputs(inputs), _encoded(context), self_check)
        values = _from_hex(computed)
        return Proved(proof, {name: value for name, value in values.items() if name in self._public_names}, values)

    def verify(self, proof: bytes, inputs: Inputs | None = None, *, context: bytes | str = b"") -> dict[str, int]:
        """Raises ProofError unless the proof is valid. Returns the public elements that the prover computed.

        A computed element that `inputs` lacks is taken from the proof, so give each one that you expect.
        """
        # A verifier whose expectation was ignored would take a proof about anything.
        for name, value in (inputs or {}).items():
            if not _subscripted(name, value):
                raise InputError(f"{name} is an empty list, which expects nothing: leave it out")
        numbers = _flatten(inputs)
        _require_known(numbers, self._public_names, "a public value of the proof")
        with _refusing(ProofError):
            return _from_hex(self._program.verify(numbers, bytes(memoryview(proof)), _encoded(context)))

    def explain(self, inputs: Inputs | None = None) -> str:
        """The relations that are really proved, their assumptions and their cost. Inputs may set a size."""
        numbers = _flatten(inputs)
        _require_known(numbers, self._input_names | self._public_names, "an input of the program")
        with _refusing(InputError):
            return self._program.explain(numbers)

    def _prover_inputs(self, inputs: Inputs | None) -> dict[str, str]:
        numbers = _flatten(inputs)
        _require_known(numbers, self._input_names, "an input of the prover")
        return numbers


@contextmanager
def _refusing(error: type[Error]) -> Iterator[None]:
    try:
        yield
    except _native.Refusal as refusal:
        raise error(str(refusal)) from None


def _native_group(name: str, group: Group | str) -> _native.Group | None:
    if isinstance(group, Group):
        return group._group
    if group != "p256":
        raise InputError(f'the group {name} must be "p256" or a Group')
    return None


def _require_known(numbers: Mapping[str, str], known: Set[str], role: str) -> None:
    for name in numbers:
        if name not in known:
            raise InputError(f"{name} is not {role}{_native.suggest(name, sorted(known))}")


def _flatten(inputs: Inputs | None) -> dict[str, str]:
    numbers: dict[str, str] = {}
    for key, value in (inputs or {}).items():
        for name, number in _subscripted(key, value):
            if name in numbers:
                raise InputError(f"{name} is given twice")
            numbers[name] = _to_hex(name, number)
    return numbers


def _subscripted(name: str, value: object) -> list[tuple[str, object]]:
    # Text and bytes are sequences too, but never mean a list of numbers.
    if not isinstance(value, Sequence) or isinstance(value, str | bytes | bytearray | memoryview):
        return [(name, value)]
    return [(f"{name}_{index}", item) for index, item in enumerate(value, 1)]


def _to_hex(name: str, number: object) -> str:
    if not isinstance(number, SupportsIndex):
        raise TypeError(f"{name} must be an integer, not {type(number).__name__}")
    return hex(number)


def _from_hex(numbers: Mapping[str, str]) -> dict[str, int]:
    return {name: int(digits, 16) for name, digits in numbers.items()}


def _encoded(context: bytes | str) -> bytes:
    return context.encode() if isinstance(context, str) else bytes(memoryview(context))
