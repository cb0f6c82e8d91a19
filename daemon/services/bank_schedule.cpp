#include "quid/daemon/services/bank_schedule.hpp"

#include "quid/cashlib/bank/economy.hpp"
#include "quid/cashlib/bank/treasury.hpp"
#include "quid/cashlib/ecash/bank_key.hpp"
#include "quid/daemon/services/stopping.hpp"

#include <spdlog/spdlog.h>

#include <condition_variable>

namespace quid::services {
namespace {

/// A row that another process began this long ago is taken to have died with it.
constexpr Duration row_patience = std::chrono::minutes(10);

/// A bank that was restored from a backup may lack its newest parameters, which wallets then bring. A new key before
/// that would make a second version of one number.
bool has_heard_from_wallets(bank::Bank& bank, std::chrono::steady_clock::time_point started) {
    return std::chrono::steady_clock::now() - started >=
           std::min<Duration>(std::chrono::minutes(10), bank.parameters().schedule.key_lifetime / 100);
}

void do_what_is_due(Stores& stores, std::stop_token const& stop, Duration patience,
                    std::chrono::steady_clock::time_point started) {
    auto const row = stores.use([&](OpenStores const& open) {
        return open.bank->close_period_if_due(wall_clock(), patience, [&](double) { Stopping::check(stop); });
    });
    if (row) {
        spdlog::info("Published row {} of the ledger", row->number);
        for (auto const& listed : row->gaps()) {
            if (listed.gap.row == row->number) {
                spdlog::warn(
                    "The bank has lost a part of its history, and row {} says so. Members' wallets are bringing "
                    "back what it signed. `quid bank supply` shows what that costs.",
                    row->number);
            }
        }
    }
    if (stores.use([&](OpenStores const& open) {
            return has_heard_from_wallets(*open.bank, started) && open.bank->needs_new_key(wall_clock()) &&
                   open.bank->holds_root_key();
        })) {
        spdlog::info("Making a new key");
        auto const key = ecash::make_bank_key(ecash::find_safe_primes([&](int) { Stopping::check(stop); }));
        if (stores.use([&](OpenStores const& open) { return open.bank->rotate_key_if_due(wall_clock(), key); })) {
            spdlog::info("The bank signs with a new key");
        }
    }
}

/// `reminded` is when it last did.
void ask_for_new_key(Stores& stores, std::optional<Instant>& reminded) {
    auto const now = wall_clock();
    if (!stores.use(
            [&](OpenStores const& open) { return !open.bank->holds_root_key() && open.bank->needs_new_key(now); })) {
        reminded.reset();
    } else if (!reminded || now >= *reminded + std::chrono::days(1)) {
        reminded = now;
        spdlog::warn("A new key is due, and the root key is offline: run `quid bank rotate --root-key FILE`");
    }
}

/// `refusal` is why it last could not.
void pay_allowance(Stores& stores, std::string& refusal) {
    auto const paid =
        stores.use([](OpenStores const& open) { return open.bank->treasury().pay_allowance_if_due(wall_clock()); });
    if (!paid) {
        if (std::exchange(refusal, paid.error().message) != refusal) {
            spdlog::error("Cannot pay the allowance: {}. Change it with `quid bank allowance`.", refusal);
        }
    } else if (auto const& payout = *paid) {
        refusal.clear();
        spdlog::info("Paid the allowance of {} credits. Accounts paid: {}, skipped: {}", payout->credit,
                     payout->accounts, payout->skipped);
    }
}

/// It looks once an hour, and after a warning once a day.
void warn_of_drought(Stores& stores, std::chrono::steady_clock::time_point& next_look) {
    auto const now = std::chrono::steady_clock::now();
    if (now < next_look) {
        return;
    }
    auto const drought = stores.use([](OpenStores const& open) { return open.bank->economy().drought(wall_clock()); });
    if (drought) {
        spdlog::warn("{} `quid bank economy` shows more.", drought->describe());
    }
    next_look = now + std::chrono::hours(drought ? 24 : 1);
}

} // namespace

std::jthread follow_schedule(Stores& stores) {
    return std::jthread([&stores](std::stop_token const& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any pause;
        std::optional<Instant> reminded;
        std::string trouble;
        auto const started = std::chrono::steady_clock::now();
        auto next_look_at_trade = started;
        std::string allowance_refusal;
        // At a start or after a failure, an unfinished row is most likely our own.
        for (Duration patience{}; !stop.stop_requested();
             pause.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; })) {
            try {
                pay_allowance(stores, allowance_refusal);
                warn_of_drought(stores, next_look_at_trade);
                do_what_is_due(stores, stop, std::exchange(patience, Duration{}), started);
                patience = row_patience;
                ask_for_new_key(stores, reminded);
                trouble.clear();
            } catch (Stopping const&) {
                return;
            } catch (std::exception const& error) {
                if (std::exchange(trouble, error.what()) != trouble) {
                    spdlog::error("Cannot keep the ledger and the keys up to date, and will try again: {}", trouble);
                }
            }
        }
    });
}

} // namespace quid::services
