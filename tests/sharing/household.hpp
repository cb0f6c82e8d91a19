// What the tests of machines and gifts share.
#pragma once

#include "../ledger/restorable.hpp"
#include "quid/cashlib/bank/registry.hpp"
#include "quid/cashlib/bank/treasury.hpp"
#include "quid/cashlib/wallet/claiming.hpp"
#include "quid/model/model_scheme.hpp"

namespace quid::test {

using bank::Refusal;
using Catch::Matchers::Contains;

constexpr bank::MachineNumber second_machine{2};

struct Household : Restorable {
    using Restorable::Restorable;

    Purser& link_to(Purser& first) {
        auto& machine = add_wallet();
        must(machine->join(now, must(community::parse_link(to_link(must(first->link_machine(now)))))));
        let_pass(1, {&first, &machine, &first});
        return machine;
    }

    /// The wallets keep to their own schedules, as a daemon's does.
    void let_pass(int seconds, std::vector<Purser*> const& members) {
        for (int second = 0; second < seconds; ++second) {
            now += 1s;
            for (auto* const member : members) {
                for (int round = 0; (*member)->maintain(now) <= now; ++round) {
                    if (round == 1000) {
                        throw std::runtime_error("the wallet never comes to rest");
                    }
                }
            }
        }
    }

    /// Pays in lots of up to 16, while the `running` wallets do their upkeep. Returns the seconds that it waited.
    int buy(Purser& buyer, Purser& seller, std::int64_t amount, std::vector<Purser*> const& running) {
        int waited = 0;
        while (amount > 0) {
            auto const lot = std::min<std::int64_t>(amount, 16);
            auto const made = try_offer(buyer, seller, lot);
            if (!made) {
                if (++waited > 900) {
                    throw std::runtime_error(
                        fmt::format("shortage {} with {} to pay", static_cast<int>(made.error()), amount));
                }
                let_pass(1, running);
                continue;
            }
            sign_contract(buyer, *made);
            must(seller->receive(now, made->setup.encoded, made->id, must(buyer->spend(now, made->setup.facts.id)),
                                 made->memo));
            amount -= lot;
        }
        return waited;
    }

    community::Invite give(Purser& giver, std::int64_t amount, bool is_invite = false) {
        must(giver->begin_gift(now, Credits{amount}, is_invite));
        let_pass(1, {&giver});
        return must(community::parse_link(to_link(giver->gifts().back().link.value())));
    }

    /// These must be all wallets that hold money. `apart` is in open gifts and fees.
    void require_books(std::vector<Purser*> const& members, std::int64_t apart = 0) {
        for (int round = 0; round < 3; ++round) {
            std::ranges::for_each(members, &Purser::settle);
        }
        // The ledger's proofs have no model.
        if (!model) {
            bank->close_period(now += 1s);
            must(audit_publicly());
        }
        require_content(members);
        std::map<bank::AccountNumber, Credits> at_bank;
        Credits in_wallets{};
        for (auto const* const member : members) {
            auto const balance = (*member)->balance();
            REQUIRE(balance.account == account_of(*this, *member).balance);
            at_bank[number_of(*member)] = balance.account;
            in_wallets += balance.total - balance.account;
        }
        for (auto const& [number, balance] : at_bank) {
            in_wallets += balance;
        }
        REQUIRE(in_wallets + Credits{apart} == bank->audit().granted);
        REQUIRE(bank->audit().double_spends == 0);
    }

    /// The next reply to a request of this kind is lost after the bank has acted on it.
    void lose_reply(Purser& member, std::function<bool(ByteView)> const& is_wanted) {
        member.intercept = [this, is_wanted, is_lost = false](ByteView request) mutable -> Result<Bytes> {
            auto reply = bank->answer(now, request);
            if (is_wanted(request) && !std::exchange(is_lost, true)) {
                return fail_for_now("lost");
            }
            return reply;
        };
    }
};

template <class Order>
[[nodiscard]] bool is_order(ByteView request) {
    return order_in<Order>(request).has_value();
}

[[nodiscard]] inline std::int64_t in_coins(Purser const& member) {
    return count(member->balance().coins);
}

template <class T>
[[nodiscard]] std::string error_of(Result<T> const& result) {
    return result ? "" : result.error().message;
}

} // namespace quid::test
