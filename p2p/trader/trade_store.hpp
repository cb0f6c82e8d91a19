#pragma once

#include "quid/cashlib/exchange/services.hpp"

#include <filesystem>

namespace quid::store {
class Database;
}

namespace quid::p2p {

struct Acquisition {
    TradeKind kind{};
    PieceList pieces;
};

/// The open contracts, what each torrent has traded, and the banned peers. Safe to share between threads.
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
    void forget(TorrentId const& torrent);
    [[nodiscard]] Credits spent_on(Instant day);

    void ban(std::string const& peer_name, Instant until);
    /// Also drops the bans that have run out.
    [[nodiscard]] std::map<std::string, Instant> bans(Instant now);

private:
    explicit TradeStore(std::unique_ptr<store::Database> database);
    void add(Outcome const& outcome);

    std::unique_ptr<store::Database> database_;
};

} // namespace quid::p2p
