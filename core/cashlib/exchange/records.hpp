// What a member stores of an exchange, from its signature until nothing is owed either way.
#pragma once

#include "quid/cashlib/exchange/dispute.hpp"
#include "quid/cashlib/exchange/price.hpp"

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

/// A buyer's setup that passed every check.
struct CheckedSetup {
    EncodedSetup encoded;
    TicketBookId book;
    SetupFacts facts;

    static auto fields(auto& self) { return std::tie(self.encoded, self.book, self.facts); }
};

struct PurchaseRecordV1 {
    Memo memo;
    Signed<first_release::Agreement> agreement;
    DisputeWindows windows;
    SigningKey signing_key;
    std::optional<ReceivedLot> goods;
    std::optional<StreamKey> return_key;
    std::int64_t return_bytes = 0;

    static auto fields(auto& self) {
        return std::tie(self.memo, self.agreement, self.windows, self.signing_key, self.goods, self.return_key,
                        self.return_bytes);
    }
};

struct SaleRecordV1 {
    Memo memo;
    CheckedSetup setup;
    Signed<first_release::Agreement> agreement;
    SigningKey signing_key;
    StreamKey key;
    Manifest goods;
    std::optional<ReceivedLot> return_goods;

    static auto fields(auto& self) {
        return std::tie(self.memo, self.setup, self.agreement, self.signing_key, self.key, self.goods,
                        self.return_goods);
    }
};

/// With whom a contract was made, and when. The first release knew neither.
struct Meeting {
    std::optional<Pseudonym> peer;
    /// Our pass of this day can open the claim.
    std::optional<Day> day;

    static auto fields(auto& self) { return std::tie(self.peer, self.day); }
};

struct PurchaseRecord {
    static constexpr FormatVersion format_version = 2;
    using Previous = PurchaseRecordV1;
    [[nodiscard]] static PurchaseRecord upgrade(PurchaseRecordV1 old);

    Memo memo;
    Meeting meeting;
    std::variant<ClaimPapers, Signed<first_release::Agreement>> papers;
    DisputeWindows windows;
    SigningKey signing_key;
    /// The first release dropped it once the pieces were in the torrent.
    std::optional<ReceivedLot> goods;
    /// The key and size of our own lot, in a barter.
    std::optional<StreamKey> return_key;
    std::int64_t return_bytes = 0;
    /// The pieces were ordered again, so we open no claim for them.
    bool is_replaced = false;
    /// What the seller asked, which rounding hides in the lot's price. A barter has none, nor had the first release.
    std::optional<Price> rate;
    /// A patron bought the piece only to check it, and throws it away.
    bool is_wage = false;

    [[nodiscard]] bool is_free() const { return rate == Price::free; }
    [[nodiscard]] bool is_of_first_release() const { return !std::holds_alternative<ClaimPapers>(papers); }
    [[nodiscard]] ContractTerms const& terms() const;
    [[nodiscard]] ContractId id() const;
    static auto fields(auto& self) {
        return std::tie(self.memo, self.meeting, self.papers, self.windows, self.signing_key, self.goods,
                        self.return_key, self.return_bytes, self.is_replaced, self.rate, self.is_wage);
    }
};

struct SaleRecord {
    static constexpr FormatVersion format_version = 2;
    using Previous = SaleRecordV1;
    [[nodiscard]] static SaleRecord upgrade(SaleRecordV1 old);

    Memo memo;
    Meeting meeting;
    CheckedSetup setup;
    std::variant<Signed<Contract>, Signed<first_release::Agreement>> contract;
    /// Set once the buyer's has come and was checked.
    std::optional<Commitment> commitment;
    SigningKey signing_key;
    StreamKey key;
    Manifest goods;
    std::optional<ReceivedLot> return_goods;
    /// Our price was 0.
    bool is_free = false;

    [[nodiscard]] bool is_of_first_release() const { return !std::holds_alternative<Signed<Contract>>(contract); }
    [[nodiscard]] bool is_signed() const { return commitment || is_of_first_release(); }
    [[nodiscard]] ContractTerms const& terms() const;
    [[nodiscard]] ContractId id() const;
    static auto fields(auto& self) {
        return std::tie(self.memo, self.meeting, self.setup, self.contract, self.commitment, self.signing_key, self.key,
                        self.goods, self.return_goods, self.is_free);
    }
};

using ExchangeRecord = std::variant<PurchaseRecord, SaleRecord>;

[[nodiscard]] inline std::optional<ReceivedLot> const& received_lot_of(ExchangeRecord const& record) {
    auto const* const purchase = std::get_if<PurchaseRecord>(&record);
    return purchase != nullptr ? purchase->goods : std::get<SaleRecord>(record).return_goods;
}

struct TallyV1 {
    std::int64_t bought_bytes = 0;
    std::int64_t sold_bytes = 0;
    std::int64_t bartered_in_bytes = 0;
    std::int64_t bartered_out_bytes = 0;
    Credits spent{};
    Credits earned{};

    static auto fields(auto& self) {
        return std::tie(self.bought_bytes, self.sold_bytes, self.bartered_in_bytes, self.bartered_out_bytes, self.spent,
                        self.earned);
    }
};

/// Running totals of a torrent or a peer.
struct Tally {
    static constexpr FormatVersion format_version = 2;
    using Previous = TallyV1;
    [[nodiscard]] static Tally upgrade(TallyV1 const& old);

    std::int64_t bought_bytes = 0;
    std::int64_t sold_bytes = 0;
    std::int64_t bartered_in_bytes = 0;
    std::int64_t bartered_out_bytes = 0;
    Credits spent{};
    Credits earned{};
    /// At a price of 0.
    std::int64_t free_in_bytes = 0;
    std::int64_t free_out_bytes = 0;
    /// The KiB that were bought at a known rate, and the sum of their rates.
    std::int64_t rated_kib = 0;
    std::int64_t sum_of_rates = 0;

    [[nodiscard]] static Tally of_purchase(std::int64_t bytes, Credits spent, std::optional<Price> rate);
    /// Of what was bought, or 0. `spent` would give more than any seller asked, since it is rounded up.
    [[nodiscard]] Price average_price() const {
        return Price{rated_kib > 0 ? (sum_of_rates + rated_kib - 1) / rated_kib : 0};
    }
    [[nodiscard]] std::int64_t received_bytes() const { return bought_bytes + bartered_in_bytes + free_in_bytes; }
    [[nodiscard]] std::int64_t sent_bytes() const { return sold_bytes + bartered_out_bytes + free_out_bytes; }
    Tally& operator+=(Tally const& more) {
        bought_bytes += more.bought_bytes;
        sold_bytes += more.sold_bytes;
        bartered_in_bytes += more.bartered_in_bytes;
        bartered_out_bytes += more.bartered_out_bytes;
        spent += more.spent;
        earned += more.earned;
        free_in_bytes += more.free_in_bytes;
        free_out_bytes += more.free_out_bytes;
        rated_kib += more.rated_kib;
        sum_of_rates += more.sum_of_rates;
        return *this;
    }
    static auto fields(auto& self) {
        return std::tie(self.bought_bytes, self.sold_bytes, self.bartered_in_bytes, self.bartered_out_bytes, self.spent,
                        self.earned, self.free_in_bytes, self.free_out_bytes, self.rated_kib, self.sum_of_rates);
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
    /// It counts in what the day has spent, and not in the torrent's totals.
    bool is_wage = false;
};

} // namespace quid
