// What a member stores of an exchange, from its contract until nothing is owed either way.
#pragma once

#include "quid/cashlib/exchange/contract.hpp"

namespace quid {

/// A place for one lot's ciphertext that outlives the process.
enum class SpoolId : std::uint64_t { last = ~std::uint64_t{0} };

struct ReceivedLot {
    SpoolId spool{};
    Manifest manifest;
    /// Set once every piece was checked with it.
    std::optional<StreamKey> key;

    static auto fields(auto& self) { return std::tie(self.spool, self.manifest, self.key); }
};

struct PurchaseRecord {
    Memo memo;
    Signed<Agreement> agreement;
    DisputeWindows windows;
    SigningKey signing_key;
    /// Gone once the pieces are in the torrent.
    std::optional<ReceivedLot> goods;
    /// The key and size of our own lot, in a barter.
    std::optional<StreamKey> return_key;
    std::int64_t return_bytes = 0;

    static auto fields(auto& self) {
        return std::tie(self.memo, self.agreement, self.windows, self.signing_key, self.goods, self.return_key,
                        self.return_bytes);
    }
};

/// A buyer's setup that passed every check.
struct CheckedSetup {
    EncodedSetup encoded;
    TicketBookId book;
    SetupFacts facts;

    static auto fields(auto& self) { return std::tie(self.encoded, self.book, self.facts); }
};

struct SaleRecord {
    Memo memo;
    CheckedSetup setup;
    Signed<Agreement> agreement;
    SigningKey signing_key;
    StreamKey key;
    Manifest goods;
    std::optional<ReceivedLot> return_goods;

    static auto fields(auto& self) {
        return std::tie(self.memo, self.setup, self.agreement, self.signing_key, self.key, self.goods,
                        self.return_goods);
    }
};

using ExchangeRecord = std::variant<PurchaseRecord, SaleRecord>;

[[nodiscard]] inline std::optional<ReceivedLot> const& received_lot_of(ExchangeRecord const& record) {
    auto const* const purchase = std::get_if<PurchaseRecord>(&record);
    return purchase != nullptr ? purchase->goods : std::get<SaleRecord>(record).return_goods;
}

/// Running totals of a torrent or a peer.
struct Tally {
    std::int64_t bought_bytes = 0;
    std::int64_t sold_bytes = 0;
    std::int64_t bartered_in_bytes = 0;
    std::int64_t bartered_out_bytes = 0;
    Credits spent{};
    Credits earned{};

    Tally& operator+=(Tally const& more) {
        bought_bytes += more.bought_bytes;
        sold_bytes += more.sold_bytes;
        bartered_in_bytes += more.bartered_in_bytes;
        bartered_out_bytes += more.bartered_out_bytes;
        spent += more.spent;
        earned += more.earned;
        return *this;
    }
    static auto fields(auto& self) {
        return std::tie(self.bought_bytes, self.sold_bytes, self.bartered_in_bytes, self.bartered_out_bytes, self.spent,
                        self.earned);
    }
};

/// What one exchange came to.
struct Outcome {
    Instant time;
    TorrentId torrent;
    TradeKind kind{};
    Tally tally;
    PieceList acquired;
    /// The pieces then have no files to go to yet.
    bool torrent_is_removed = false;
};

} // namespace quid
