// All that a wallet does over the network, and when. Wallet describes the calls.
#pragma once

#include "quid/cashlib/wallet/audit.hpp"
#include "quid/cashlib/wallet/news.hpp"
#include "quid/cashlib/wallet/pass_errand.hpp"

namespace quid::wallet {

class Upkeep {
public:
    Upkeep(Context& context, Link& link, Promises& promises, Audit& audit, Pace pace)
        : context_(context), promises_(promises), audit_(audit), pace_(pace), bank_(context, link),
          errands_(context, bank_), news_(context, link, bank_, errands_, promises), passes_(context, bank_) {}

    [[nodiscard]] Result<> join(Instant now, community::Invite const& invite);
    [[nodiscard]] Result<> restore(Instant now, community::Invite const& link, std::string_view phrase);
    [[nodiscard]] Instant maintain(Instant now);

private:
    /// How the last visits to one server went.
    struct Trouble {
        unsigned own_errors = 0;

        /// Returns what to tell the user: nothing, if there was no error.
        std::string note(Error const* error);
        [[nodiscard]] bool has_stopped() const;
    };

    /// Checks the community behind a link, and becomes a member if the bank gives a statement for `request`.
    [[nodiscard]] Result<> enrol(Instant now, community::Invite const& link, Seed const& seed,
                                 std::function<bank::Request(Credentials const&)> const& request);
    void visit_arbiter(Instant now, Duration interval);
    /// These return whether more is to be done at once.
    [[nodiscard]] bool visit_bank(Instant now, Duration interval);
    [[nodiscard]] Result<bool> run_errands(Instant now, Duration interval);
    /// Reads the statement and the feeds, frees `lapsed` and returns some coins.
    [[nodiscard]] Result<bool> catch_up(Instant now, std::vector<SetupId> const& lapsed);
    /// Learns what passes depend on, the keys and the date, when the errands do not get that far.
    [[nodiscard]] Result<> read_keys_and_date(Instant now);
    [[nodiscard]] Result<> update_parameters();
    void take_date(Instant now, Instant date);

    Context& context_;
    Promises& promises_;
    Audit& audit_;
    Pace pace_;
    BankClient bank_;
    Errands errands_;
    News news_;
    PassErrand passes_;

    /// Lets one of the three calls run at a time. Nothing else waits for it.
    std::mutex mutex_;
    Instant last_call_;
    Instant arbiter_due_;
    Instant news_due_;
    Instant retry_at_;
    /// When the date was last read, or asked for on its own.
    std::optional<Instant> date_asked_;
    Trouble bank_trouble_;
    Trouble arbiter_trouble_;
    unsigned failures_ = 0;
    bool arbiter_just_failed_ = false;
};

} // namespace quid::wallet
