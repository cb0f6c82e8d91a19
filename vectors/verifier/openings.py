"""The two ways to uncover a coin's serial and tag: the buyer's endorsement, and the arbiter's release of an escrow."""

from typing import NamedTuple

from .coins import Coin
from .community import Parameters
from .encoding import labelled_hash, record, sized
from .p256 import ORDER, G, f, g, h1, h2
from .programs import verify_escrow, verify_release, verify_stub
from .refusal import require


class Opened(NamedTuple):
    serial: bytes
    tag: bytes


def open_with_endorsement(coin: Coin, endorsement: bytes) -> Opened:
    version = 1 if endorsement.startswith(b"\1") else 2
    with record(endorsement, version) as reader:
        x1, x2, ry = (reader.unsigned(256, most=ORDER - 1) for _ in range(3))
        stub = reader.sized() if version == 2 else b""
    body = coin.body()
    require(G.product([(h1, x1), (h2, x2), (f, ry)]) == body.y, "the endorsement does not open y")
    serial, tag = G.product([(body.S, 1), (g, -x1)]), G.product([(body.T, 1), (g, -x2)])
    if stub:
        context = labelled_hash("quid coin stub", coin.encoded_shape, coin.payee)
        verify_stub(stub, context, serial=G.element(serial), tag=G.element(tag))
    return Opened(serial, tag)


def check_escrow(coin: Coin, parameters: Parameters, buyer_key: bytes, escrow: bytes) -> list[bytes]:
    A1, A2 = parameters.escrow_key
    return verify_escrow(escrow, labelled_hash("quid escrow", coin.encoded, buyer_key), A1=A1, A2=A2, y=coin.body().y)


def open_with_release(coin: Coin, parameters: Parameters, encoded: bytes) -> Opened:
    with record(encoded) as reader:
        buyer_key, escrow, release = reader.take(32), reader.sized(), reader.sized()
    U, _, E1, E2 = check_escrow(coin, parameters, buyer_key, escrow)
    A1, A2 = parameters.escrow_key
    M1, M2 = verify_release(release, labelled_hash("quid release", sized(escrow)), A1=A1, A2=A2, U=U)
    body = coin.body()
    return Opened(G.product([(body.S, 1), (M1, 1), (E1, -1)]), G.product([(body.T, 1), (M2, 1), (E2, -1)]))
