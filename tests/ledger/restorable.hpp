#pragma once

#include "quid/cashlib/bank/ledger_source.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/ledger/auditor.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"
#include "quid/tests/market/market.hpp"

namespace quid::test {

/// The last row, as someone with no account has checked it with all before it.
inline Result<ledger::Row> audit_ledger_of(bank::Bank& bank, Instant now) {
    community::Charter charter(bank.parameters().id());
    auto const ask = [&](bank::Request const& request) {
        return decode<bank::Reply>(bank.answer(now, encode(request)));
    };
    QUID_CHECK(wallet::extend_charter(charter, ask));
    ledger::Auditor auditor(bank::ledger_source(ask), charter);
    while (true) {
        QUID_TRY(more, auditor.advance());
        if (!more) {
            return auditor.last().value().published.row;
        }
    }
}

/// A bank whose file can be copied and put back.
struct Restorable : Economy {
    explicit Restorable(Crypto crypto = Crypto::modelled) : Economy({crypto}) {}

    void back_up(std::string const& name = "backup") { copy_store(bank_file, folder / name); }
    void restore_bank(std::string const& name = "backup") { copy_store(folder / name, bank_file); }

    void copy_store(std::filesystem::path const& from, std::filesystem::path const& to) {
        bank.reset();
        std::filesystem::copy_file(from, to, std::filesystem::copy_options::overwrite_existing);
        now += 1min;
        restart_bank();
    }

    /// A purchase that the seller has deposited.
    void trade(Purser& buyer, Purser& seller, std::int64_t amount) {
        buyer.settle();
        seller.settle();
        pay(buyer, seller, amount);
        seller.settle();
    }

    void grant(Purser& member, std::int64_t credit) {
        must(bank->grant(now, number_of(member), Credits{credit}));
        member.settle();
    }

    std::vector<ledger::ListedGap> gaps() { return bank->supply(now).gaps; }
    std::int64_t cost_of_gaps() {
        Credits cost{};
        for (auto const& listed : gaps()) {
            cost += listed.cost;
        }
        return count(cost);
    }

    std::string fault_of(Purser& member) {
        return member->ledger_report(now).fault.value_or(wallet::LedgerFault{}).what;
    }

    /// No wallet has found a fault, or has taken itself for an old copy.
    void require_content(std::vector<Purser*> const& members) {
        for (auto* const member : members) {
            member->settle();
            (*member)->audit(now, wallet::AuditEffort::ask_the_bank);
            CHECK(fault_of(*member).empty());
            CHECK((*member)->status().bank_problem.empty());
            CHECK_FALSE((*member)->status().superseded);
            CHECK_FALSE((*member)->status().recovering);
            CHECK((*member)->standing().double_spent.empty());
            require_history_adds_up(*member);
        }
        REQUIRE(bank->audit().is_balanced());
        REQUIRE(bank->supply(now).granted == bank->audit().granted);
    }

    /// These must be all members that hold money.
    void require_recovered(std::vector<Purser*> const& members) {
        require_conserved(*this, members);
        require_content(members);
    }

    std::vector<bank::KeptOrder> kept_by(Purser const& member) {
        auto const store = open_store(member);
        std::vector<bank::KeptOrder> kept;
        for (auto next = store->recovery().order_after(0); next; next = store->recovery().order_after(next->number)) {
            kept.push_back(next->kept);
        }
        return kept;
    }

    static std::unique_ptr<wallet::WalletStore> open_store(Purser const& member) {
        return std::make_unique<wallet::WalletStore>(
            must(store::Database::open(member.file, wallet::schema, store::IfMissing::refuse, store::Checking::none)));
    }

    Result<ledger::Row> audit_publicly() { return audit_ledger_of(*bank, now); }
};

/// A buyer and a seller, and a backup in which they have not traded yet.
struct BackedUp : Restorable {
    explicit BackedUp(Crypto crypto = Crypto::modelled, std::int64_t credit = 1000)
        : Restorable(crypto), buyer(add_member(credit)), seller(add_member(0)) {
        back_up();
    }

    Purser& buyer;
    Purser& seller;
};

template <class Kind>
[[nodiscard]] bool is_request(ByteView request) {
    return std::holds_alternative<Kind>(must(decode<bank::Request>(request)));
}

} // namespace quid::test
