#pragma once

#include "quid/cashlib/exchange/services.hpp"
#include "quid/p2p/policy/paid_record.hpp"
#include "quid/p2p/policy/reputation.hpp"
#include "quid/p2p/trader/status.hpp"

#include <filesystem>

namespace quid::store {
class Database;
struct Schema;
} // namespace quid::store

namespace quid::p2p {

extern store::Schema const trade_schema;

struct Acquisition {
    TradeKind kind{};
    PieceList pieces;
    /// It was made before the torrent was last added.
    bool is_from_before = false;
};

/// The open contracts, what each torrent has traded, and what other members have done wrong. Safe to share between
/// threads.
class TradeStore final : public Journal {
public:
    [[nodiscard]] static Result<std::unique_ptr<TradeStore>> open(std::filesystem::path const& file);
    ~TradeStore() override;

    void save(ContractId const& id, ExchangeRecord const& record, std::optional<Outcome> const& outcome) override;
    void erase(ContractId const& id, std::optional<Outcome> const& outcome) override;
    [[nodiscard]] std::vector<ExchangeRecord> records();

    [[nodiscard]] Tally tally(TorrentId const& torrent);
    /// The lots that the torrent bought or bartered for, oldest first.
    [[nodiscard]] std::vector<Acquisition> acquisitions(TorrentId const& torrent);
    [[nodiscard]] PaidRecord paid_record(TorrentId const& torrent);
    /// Strikes the pieces from what was paid for.
    void buy_again(TorrentId const& torrent, PieceSet const& pieces, std::int64_t bytes);
    void forget(TorrentId const& torrent, PaidPieces paid);
    [[nodiscard]] Credits spent_on(Instant day);

    void remember(Conduct const& conduct);
    /// Also drops those whose pseudonyms have run out.
    [[nodiscard]] std::vector<Conduct> conducts(Instant date);

private:
    explicit TradeStore(std::unique_ptr<store::Database> database);
    void add(Outcome const& outcome);

    std::unique_ptr<store::Database> database_;
};

} // namespace quid::p2p
