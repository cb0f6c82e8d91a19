"""A shown pass."""

from dataclasses import dataclass

from .bank_key import BankKey
from .community import Community
from .encoding import Reader, labelled_hash, unsigned
from .p256 import point
from .programs import verify_pass
from .refusal import InvalidError, require

PUBLISHER = 5


@dataclass(frozen=True)
class ShownPass:
    key_id: bytes
    day: int
    pseudonym: bytes
    proof: bytes


def read_pass(reader: Reader) -> ShownPass:
    return ShownPass(reader.take(32), reader.unsigned(32, most=2**24 - 1), reader.take(33), reader.sized())


def find_key(shown: ShownPass, community: Community) -> BankKey:
    for parameters in community.versions:
        if shown.key_id in parameters.bank_keys:
            return parameters.bank_keys[shown.key_id]
    raise InvalidError("no version of the parameters lists the key")


def check_proof(shown: ShownPass, community: Community, key: BankKey, scope: int, context: bytes) -> None:
    week = 0 if scope == PUBLISHER else (shown.day + 3) // 7
    base = point(labelled_hash("quid pseudonym", community.id, unsigned(week, 64), unsigned(scope, 8)).hex())
    showing = labelled_hash("quid shown pass", community.id, unsigned(shown.day, 32), unsigned(scope, 8), context)
    _, pseudonym = verify_pass(shown.proof, showing, key, scope=base, day=shown.day)
    require(pseudonym == shown.pseudonym, "the proof is about another pseudonym")
