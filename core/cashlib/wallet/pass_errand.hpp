// Keeps the wallet supplied with passes. Its failures hold up no other errand.
#pragma once

#include "quid/cashlib/wallet/bank_client.hpp"

namespace quid::wallet {

/// For one thread at a time. No call throws.
class PassErrand {
public:
    enum class Days : std::uint8_t { today, all };

    PassErrand(Context& context, BankClient& bank) : context_(context), bank_(bank) {}

    /// Fetches the passes that are missing, if the bank can be reached.
    void run(Instant now, Days days);
    /// Brings the standing's `pass_day` up to date.
    void announce(Instant now);
    /// Lets the next `run` ask again for what was refused a moment ago.
    void end_pause() { pause_.reset(); }
    /// By our own clock.
    [[nodiscard]] Instant next_midnight(Instant now);

private:
    /// After a failure. A new day or a new key ends it early.
    struct Pause {
        Instant until;
        Day day{};
        std::uint32_t parameters_version = 0;
    };

    [[nodiscard]] bool holds_pass(Credentials const& member, Day day);
    [[nodiscard]] std::vector<Day> missing_days(Credentials const& member, Instant bank_now, Days days);
    /// Returns why the bank gives this account no pass, or else nothing.
    [[nodiscard]] Result<std::string_view> fetch(Credentials const& member, Day day);

    Context& context_;
    BankClient& bank_;
    std::optional<Pause> pause_;
};

} // namespace quid::wallet
