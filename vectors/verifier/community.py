"""The signed parameters, as far as coins, passes and contracts need them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .bank_key import BankKey
from .ed25519 import Signed
from .encoding import Reader, labelled_hash, record
from .p256 import G
from .refusal import require


@dataclass(frozen=True)
class Parameters:
    community: bytes
    version: int
    bank_keys: Mapping[bytes, BankKey]
    escrow_key: tuple[bytes, bytes]
    purse_sizes: Sequence[int]
    largest_denomination: int


def _read_parameters(encoded: bytes) -> Parameters:
    with record(encoded) as reader:
        root_key = reader.take(32)
        layout, version = 1, reader.unsigned(32)
        if version == 0:
            layout, version = reader.unsigned(8), reader.unsigned(32)
            require(layout in (2, 3), "the parameters have an unknown layout")
        reader.sized()  # The bank's URL
        reader.take(32 + 32)  # Its TLS key and feed key
        keys = [BankKey(key) for key in reader.listed(Reader.sized, most=2)]
        reader.take(8 + 2 * (8 + 32) + 8 + 8)  # The newest key's start, and the schedule
        reader.sized()  # The arbiter's URL
        reader.take(32)  # Its TLS key
        with record(reader.sized()) as points:
            escrow_key = G.element(points.take(33)), G.element(points.take(33))
        reader.take(32 + 32 + 8 + 8)  # Its other keys, and the windows
        purse_sizes = reader.listed(lambda item: item.unsigned(16), most=8)
        largest = reader.credits()
        if layout > 1:
            price = reader.unsigned(64)
            require(layout == 3 or price != 1024, "the parameters would fit the first layout")
        if layout == 3:
            reader.take(32)
        signed = Signed("quid parameters", reader.since(1), reader.take(64))
    require(signed.is_by(root_key), "the parameters are not signed by their root key")
    community = labelled_hash("quid community", root_key)
    return Parameters(community, version, {key.key_id: key for key in keys}, escrow_key, purse_sizes, largest)


class Community:
    def __init__(self, community_id: bytes, signed_parameters: Sequence[bytes]) -> None:
        self.id = community_id
        self.versions = [_read_parameters(encoded) for encoded in signed_parameters]
        for version, parameters in enumerate(self.versions, 1):
            require(parameters.community == community_id, "the parameters are another community's")
            require(parameters.version == version, "the parameters are out of order")

    def at(self, version: int) -> Parameters:
        require(1 <= version <= len(self.versions), "the version of the parameters is unknown")
        return self.versions[version - 1]
