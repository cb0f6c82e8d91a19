"""The steps for each kind of vector, from its `input` to its `output`."""

from typing import NotRequired, TypedDict

from . import coins, contracts, openings, passes
from .community import Community
from .encoding import record
from .refusal import step


class CoinInput(TypedDict):
    coin: str
    revoked: NotRequired[list[str]]
    unrevoked: NotRequired[str]
    endorsement: NotRequired[str]
    release: NotRequired[str]


PassInput = TypedDict("PassInput", {"pass": str, "scope": int, "context": str})


class ContractInput(TypedDict):
    setup: str
    offer: str
    commitment: str


def check_coin(community: Community, given: CoinInput) -> dict[str, bytes]:
    with step("encoding"), record(bytes.fromhex(given["coin"])) as reader:
        coin = coins.read_coin(reader)
    with step("terms"):
        parameters = coins.check_terms(coin, community)
    with step("proof"):
        coins.check_proof(coin, parameters)
    with step("unrevoked"):
        if "revoked" in given:
            revoked = [bytes.fromhex(account) for account in given["revoked"]]
            coins.check_unrevoked(coin, revoked, bytes.fromhex(given["unrevoked"]))
    with step("opening"):
        if "endorsement" in given:
            opened = openings.open_with_endorsement(coin, bytes.fromhex(given["endorsement"]))
        elif "release" in given:
            opened = openings.open_with_release(coin, parameters, bytes.fromhex(given["release"]))
        else:
            return {"payee": coin.payee}
    return {"payee": coin.payee, "serial": opened.serial, "tag": opened.tag}


def check_pass(community: Community, given: PassInput) -> dict[str, bytes]:
    with step("encoding"), record(bytes.fromhex(given["pass"])) as reader:
        shown = passes.read_pass(reader)
    with step("key"):
        key = passes.find_key(shown, community)
    with step("proof"):
        passes.check_proof(shown, community, key, given["scope"], bytes.fromhex(given["context"]))
    return {"pseudonym": shown.pseudonym}


def check_contract(community: Community, given: ContractInput) -> dict[str, bytes]:
    with step("encoding"):
        setup = contracts.read_setup(bytes.fromhex(given["setup"]))
        offer = contracts.read_offer(bytes.fromhex(given["offer"]))
        commitment = contracts.read_commitment(bytes.fromhex(given["commitment"]))
    with step("escrows"):
        contracts.check_escrows(commitment, setup, community.versions[-1])
    with step("offer"):
        contracts.check_offer(offer, setup)
    with step("agreement"):
        contracts.check_agreement(commitment, offer, setup)
    return {"contract": offer.contract_id}
