// What the attacker does with the requests to the bank that it overhears.
#include "quid/cashlib/wallet/bank_client.hpp"
#include "quid/cashlib/wallet/phrase.hpp"
#include "quid/tests/model_check/engine/attacker.hpp"
#include "quid/tests/model_check/engine/bank_errand.hpp"
#include "quid/tests/model_check/engine/invariant.hpp"

namespace quid::test::model {

void Attacker::overhear_at_bank(Trader const& member, ByteView request) {
    auto const errand = world_.story.has_subplot() && &member != &self_ ? errand_in(request) : "";
    // Of the visits, the oldest is the one that would set a machine back furthest.
    if (errand.empty() || (errand == "visit" && !visitors_.insert(&member).second) ||
        !known_.insert(to_bytes(request)).second) {
        return;
    }
    errands_.push_back(to_bytes(request));
    if (errand == "claim of a gift" &&
        script_.departs(Weight::timely, "the attacker sends the claim of the {} as its own", member.name)) {
        steal_claim(request);
    }
}

void Attacker::steal_claim(ByteView request) {
    auto& scheme = world_.bazaar.economy.scheme;
    auto const theirs = std::get<Signed<bank::MemberRequest>>(or_throw(decode<bank::Request>(request))).value;
    wallet::Credentials const own(or_throw(wallet::parse_phrase(or_throw(self_.wallet->recovery_phrase()))),
                                  community::Charter(theirs.community, scheme.primitives()), scheme, std::nullopt);
    auto const reply =
        or_throw(decode<bank::Reply>(world_.ask_bank(encode(wallet::BankClient::signed_by(own, theirs.order)))));
    demand(std::holds_alternative<bank::Refusal>(reply), Invariant::gift_once,
           "the attacker got the gift without its link");
}

void Attacker::at_pause() {
    if (errands_.empty() || world_.bazaar.economy.bank_down) {
        return;
    }
    bool const replays_all = script_.departs(Weight::timely, "the attacker replays every request to the bank");
    for (auto const& request : errands_) {
        if (replays_all || script_.departs(Weight::untimely, "the attacker replays a {}", errand_in(request))) {
            std::ignore = world_.ask_bank(request);
        }
    }
}

} // namespace quid::test::model
