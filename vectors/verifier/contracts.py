"""The papers of a trade: the buyer's setup, the seller's offer, and the buyer's commitment."""

from collections.abc import Sequence
from dataclasses import dataclass

from .coins import Coin, read_coin
from .community import Parameters
from .ed25519 import Signed
from .encoding import Reader, labelled_hash, record, sized
from .openings import check_escrow
from .refusal import require

MOST_COINS = 40
SEALED_KEY_SIZE = 80


@dataclass(frozen=True)
class Setup:
    id: bytes
    buyer_key: bytes
    coins: Sequence[Coin]


@dataclass(frozen=True)
class Offer:
    setup_id: bytes
    seller_key: bytes
    price: int
    # The number of pieces in each lot.
    lots: Sequence[int]
    contract: Signed

    @property
    def is_barter(self) -> bool:
        return len(self.lots) == 2

    @property
    def contract_id(self) -> bytes:
        return labelled_hash("quid offered contract", self.contract.value)


@dataclass(frozen=True)
class Commitment:
    contract_id: bytes
    has_sealed_key: bool
    agreement: Signed
    escrows: bytes


def _read_offered_coin(reader: Reader) -> Coin:
    coin = read_coin(reader)
    reader.sized()  # The proof that its owner is not revoked
    return coin


def read_setup(encoded: bytes) -> Setup:
    with record(encoded, version=2) as reader:
        buyer_key = reader.take(32)
        reader.unsigned(32)
        reader.time()
        reader.time()
        reader.take(32)
        coins = reader.listed(_read_offered_coin, MOST_COINS)
    return Setup(labelled_hash("quid setup", sized(encoded)), buyer_key, coins)


def _read_lot(reader: Reader) -> int:
    pieces = reader.unsigned(32)
    reader.unsigned(8, most=3)
    reader.take(32)
    return pieces


def read_offer(encoded: bytes) -> Offer:
    with record(encoded) as reader:
        setup_id, seller_key, price = reader.take(32), reader.take(32), reader.credits()
        reader.time()
        lots = [_read_lot(reader)]
        if reader.flag():
            lots.append(_read_lot(reader))
        reader.take(SEALED_KEY_SIZE)
        return Offer(setup_id, seller_key, price, lots, Signed("quid offer", reader.since(1), reader.take(64)))


def read_commitment(encoded: bytes) -> Commitment:
    with record(encoded, version=2) as reader:
        contract_id, has_sealed_key = reader.take(32), reader.flag()
        if has_sealed_key:
            reader.take(SEALED_KEY_SIZE)
        agreement = Signed("quid agreement", reader.since(1), reader.take(64))
        return Commitment(contract_id, has_sealed_key, agreement, reader.sized())


def check_escrows(commitment: Commitment, setup: Setup, parameters: Parameters) -> None:
    with record(commitment.escrows) as reader:
        escrows = reader.listed(Reader.sized, MOST_COINS)
    require(len(escrows) == len(setup.coins), "there is not one escrow for each coin")
    for coin, escrow in zip(setup.coins, escrows, strict=True):
        check_escrow(coin, parameters, setup.buyer_key, escrow)


def check_offer(offer: Offer, setup: Setup) -> None:
    value = sum(coin.denomination for coin in setup.coins)
    most_pieces = 22 if offer.is_barter else 4096
    require(offer.setup_id == setup.id, "the contract is for another setup")
    require(offer.contract.is_by(offer.seller_key), "the seller has not signed")
    require(all(1 <= pieces <= most_pieces for pieces in offer.lots), "a lot has too few or too many pieces")
    require(offer.price <= value if offer.is_barter else offer.price == value, "the coins do not fit the price")


def check_agreement(commitment: Commitment, offer: Offer, setup: Setup) -> None:
    require(commitment.contract_id == offer.contract_id, "the agreement is to another contract")
    require(commitment.agreement.is_by(setup.buyer_key), "the buyer has not signed")
    require(commitment.has_sealed_key == offer.is_barter, "the sealed key does not fit the kind of trade")
