"""A coin, and the proof that its owner is not revoked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .community import Community, Parameters
from .encoding import Reader, labelled_hash, record
from .p256 import ORDER, G
from .programs import verify_coin, verify_unrevoked
from .refusal import require

ACCOUNTS_IN_A_RUN = 32


class Body(NamedTuple):
    y: bytes
    B: bytes
    S: bytes
    T: bytes
    proof: bytes


@dataclass(frozen=True)
class Coin:
    community: bytes
    version: int
    key_id: bytes
    purse_size: int
    denomination: int
    index: int
    payee: bytes
    encoded_shape: bytes
    encoded_terms: bytes
    encoded_body: bytes
    encoded: bytes

    def body(self) -> Body:
        with record(self.encoded_body) as reader:
            y, B, S, T = (G.element(reader.take(33)) for _ in range(4))
            return Body(y, B, S, T, reader.sized())


def read_coin(reader: Reader) -> Coin:
    start = reader.position
    community, version = reader.take(32), reader.unsigned(32)
    shape_start = reader.position
    key_id, purse_size, denomination = reader.take(32), reader.unsigned(16), reader.credits()
    shape = reader.since(shape_start)
    index, ticket, mark = reader.unsigned(16), reader.take(32), reader.take(32)
    reader.flag()
    reader.time()
    reader.unsigned(64)
    terms, body = reader.since(start), reader.sized()
    payee = labelled_hash("quid payee", community, ticket, mark)
    return Coin(
        community, version, key_id, purse_size, denomination, index, payee, shape, terms, body, reader.since(start)
    )


def check_terms(coin: Coin, community: Community) -> Parameters:
    require(coin.community == community.id, "the coin is another community's")
    require(coin.index < coin.purse_size, "the coin lies past the end of its purse")
    parameters = community.at(coin.version)
    require(coin.key_id in parameters.bank_keys, "the key is not listed")
    require(coin.purse_size in parameters.purse_sizes, "the purse size is not listed")
    require(coin.denomination.bit_count() == 1, "the denomination is no power of two")
    require(coin.denomination <= parameters.largest_denomination, "the denomination is too large")
    return parameters


def check_proof(coin: Coin, parameters: Parameters) -> None:
    body = coin.body()
    _, y, B, _, _, S, T = verify_coin(
        body.proof,
        labelled_hash("quid coin terms", coin.encoded_terms),
        parameters.bank_keys[coin.key_id],
        J=coin.index,
        W=coin.purse_size,
        d=coin.denomination,
        payee=int.from_bytes(coin.payee) % ORDER,
    )
    require((y, B, S, T) == (body.y, body.B, body.S, body.T), "the proof is about other points than the body's")


def check_unrevoked(coin: Coin, revoked: Sequence[bytes], encoded: bytes) -> None:
    with record(encoded) as reader:
        proofs = reader.listed(Reader.sized)
    runs = [revoked[start : start + ACCOUNTS_IN_A_RUN] for start in range(0, len(revoked), ACCOUNTS_IN_A_RUN)]
    require(len(proofs) == len(runs), "there is not one proof for each run of accounts")
    context = labelled_hash("quid unrevoked", coin.encoded)
    for proof, run in zip(proofs, runs, strict=True):
        verify_unrevoked(proof, context, B=coin.body().B, pk=[G.element(account) for account in run])
