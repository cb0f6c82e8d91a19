#pragma once

#include "quid/p2p/trader/session.hpp"
#include "quid/p2p/trader/wage_report.hpp"

namespace quid::p2p {

/// A patron's round in one torrent. It gathers seeders until it is told to pay. Then it makes the coins for all of
/// them, and only then orders one random piece from all at once, so that none learns of the piece before the others.
class WageRound {
public:
    using Sessions = std::span<Session* const>;

    /// `left_today` is what the daily cap allows.
    void pay(Instant now, SwarmView const& view, Sessions sessions, Payroll const& payroll, Credits left_today);
    void advance(Instant now, SwarmView const& view, Sessions sessions);
    /// Orders nothing more. What is signed and not paid by now is undecided.
    void end(Instant now, Contracts const& contracts);
    void wage_was_paid(Counterpart const& seeder);

    /// The wages that may yet be ordered. They must keep their room under the daily cap.
    [[nodiscard]] Credits unordered() const;
    [[nodiscard]] WageReport const& report() const { return report_; }

private:
    enum class Stage : std::uint8_t { gathering, funding, ordering };

    /// Beside the wage with the same place in the report.
    struct Errand {
        std::shared_ptr<Ordering> order;
        bool was_repeated = false;
    };

    void gather(SwarmView const& view, Sessions sessions);
    void share_out(Payroll const& payroll, std::span<Session* const> seeders);
    /// Starts an order for each wage that needs one.
    void fund(Instant now, Sessions sessions);
    void follow(Instant now, Contracts const& contracts, Wage& wage, Errand const& errand) const;

    Stage stage_ = Stage::gathering;
    /// When the stage ends.
    Instant due_;
    /// One of each hash.
    PieceList distinct_;
    LotContents lot_;
    std::vector<Errand> errands_;
    WageReport report_;
};

} // namespace quid::p2p
