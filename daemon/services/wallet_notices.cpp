#include "quid/daemon/services/wallet_notices.hpp"

#include "quid/base/text.hpp"
#include "quid/cashlib/bank/messages.hpp"

namespace quid::services {
namespace {

using Notices = std::vector<std::string>;

void note_standing(Notices& notices, wallet::AccountStatus const& status) {
    if (status.superseded) {
        notices.emplace_back(
            "Another folder has taken this account over, so this one has stopped paying, and its balance is out of "
            "date. Either this is an old copy, or the phrase was restored elsewhere. To use the account here, run "
            "`quid take-over`. If none of that was you, run `quid new-phrase` next.");
    }
    if (status.removed) {
        notices.emplace_back(
            "This machine has been removed from its account, so it has stopped trading, and its balance "
            "is out of date. The first machine gets its coins. To link it again, use a new folder.");
    }
    if (status.closed) {
        notices.emplace_back(
            "The bank's operator has closed the account, so this daemon has left the community's swarms.");
    } else if (status.frozen) {
        notices.emplace_back("The account is frozen. Only the bank's operator can pardon it.");
    }
    if (status.debt > Credits{}) {
        notices.push_back(
            fmt::format("The account owes {} credits, and cannot withdraw until it has paid them.", status.debt));
    }
    if (!status.pass_refusal.empty()) {
        notices.push_back(fmt::format("The bank gives no more passes, which trading needs: {}.", status.pass_refusal));
    }
}

void note_coins(Notices& notices, Instant now, wallet::AccountStatus const& status) {
    if (status.moving) {
        notices.emplace_back("The account is moving to its new phrase, and buys nothing meanwhile. The old phrase "
                             "works until all coins are back at the bank, also those that are promised to sellers.");
    } else if (status.recovering && !status.superseded) {
        notices.emplace_back("The wallet is returning the account's coins to the bank.");
    }
    if (status.held > Credits{}) {
        notices.push_back(fmt::format(
            "{} credits are held for another {}, in case a seller still claims them. The bank holds the credit for "
            "coins that come back, as after a restore, the removal of a machine, or a change of its key.",
            status.held, format_duration(std::max(status.held_until - now, Duration{}))));
    }
    if (status.kept > Credits{}) {
        notices.push_back(fmt::format("The bank has not paid {} credits for your coins, because more has come back "
                                      "under their key than it gave out. It keeps them, and its operator can pay them.",
                                      status.kept));
    }
    if (status.key_is_exhausted) {
        notices.emplace_back("The bank's key is exhausted: more has come back under it than the bank gave out. Nobody "
                             "takes its coins or gets new ones until the bank has a new key.");
    }
    if (status.is_over_quota) {
        notices.emplace_back("The account has withdrawn and returned as many coins as the bank allows in a day. The "
                             "wallet gets no new ones until midnight UTC.");
    }
}

void note_servers(Notices& notices, wallet::AccountStatus const& status) {
    if (!status.bank_problem.empty() && status.bank_problem != bank::explain(bank::Refusal::superseded) &&
        status.bank_problem != bank::explain(bank::Refusal::removed)) {
        notices.push_back("Trouble with the bank: " + status.bank_problem);
    }
    if (status.withdrawals_fail && !status.removed) {
        notices.emplace_back("The wallet gets no new coins from the bank, and keeps trying. It can still sell, and "
                             "spend the coins that it has.");
    }
    if (!status.arbiter_problem.empty()) {
        notices.push_back("Trouble with the arbiter: " + status.arbiter_problem);
    }
}

} // namespace

Notices notices_of(Instant now, wallet::AccountStatus const& status, wallet::SeedKeeping const& keeping,
                   wallet::LedgerReport const& audit) {
    Notices notices;
    if (audit.fault) {
        notices.push_back(fmt::format("The bank has failed its audit: {}.", audit.fault->what));
    }
    note_standing(notices, status);
    note_coins(notices, now, status);
    if (keeping.place != keeping.chosen) {
        notices.push_back(
            fmt::format("The new phrase is in the file wallet.db. {}, or `quid keep-phrase file` to leave it there.",
                        keeping.chosen == wallet::SeedPlace::keyring
                            ? "Run `quid keep-phrase keyring`"
                            : "Put it in the systemd credential, restart, and run `quid keep-phrase credential`"));
    }
    if (keeping.has_traces) {
        notices.emplace_back(
            "The file wallet.db may still hold a trace of the phrase. Restart the daemon to erase it.");
    }
    note_servers(notices, status);
    return notices;
}

} // namespace quid::services
