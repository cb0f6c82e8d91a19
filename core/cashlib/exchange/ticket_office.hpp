#pragma once

#include "quid/cashlib/exchange/exchange.hpp"

namespace quid {

/// Keeps a buyer supplied with ticket books, so that an order never waits for one, and takes each book once.
class TicketOffice final : public Exchange {
public:
    /// One for each lot in flight, and one for collateral.
    static constexpr std::size_t books_out = 4;

    struct Edition {
        Credits largest_setup{};
        std::uint64_t revocation_version = 0;
        std::uint32_t parameters_version = 0;
        std::int64_t period = 0;

        bool operator==(Edition const&) const = default;
    };

    TicketOffice(Services const& services, TorrentId const& torrent, std::shared_ptr<Counterpart> counterpart,
                 SessionId const& session)
        : Exchange(services, torrent, std::move(counterpart)), session_(session) {}

    /// A new edition withdraws the books that are out, so that no buyer can pay under an old revocation list or key.
    void supply(Instant now, Edition const& edition, std::uint64_t buyer_revocation_version);
    [[nodiscard]] bool was_withdrawn(std::uint32_t number) const { return number < oldest_valid_; }
    /// Nothing if the book was withdrawn, taken before, or never issued.
    [[nodiscard]] std::optional<TicketBook> take(std::uint32_t number);
    void close() { end(); }

private:
    void step(Instant now) override;

    SessionId session_;
    std::optional<Edition> edition_;
    std::uint64_t buyer_revocation_version_ = 0;
    std::map<std::uint32_t, TicketBook> books_;
    std::uint32_t next_number_ = 0;
    std::uint32_t oldest_valid_ = 0;
};

} // namespace quid
