#include "quid/cashlib/wallet/pass_holder.hpp"

#include "quid/cashlib/community/pass.hpp"

namespace quid::wallet {
namespace {

tl::unexpected<Error> day_is_unknown() {
    return fail_for_now("this machine's clock is too far from the bank's to tell which day it is");
}

} // namespace

ecash::BankKey const& key_for_pass(WalletStore& store, community::Charter const& charter, Day day) {
    auto const& current = charter.current();
    auto const gap = current.bank_keys.size() > 1 ? store.recovery().gap() : std::nullopt;
    bool const follows_gap = gap && gap->value.noticed < current.era.since &&
                             charter.era_of(ecash::id_of(current.bank_keys.front())).since <= gap->value.noticed;
    return follows_gap ? current.bank_keys.back() : community::pass_key(current, day);
}

Result<ShownPass> PassHolder::show(Instant now, PassScope scope, Digest const& context,
                                   std::optional<Day> contract_day) {
    auto const member = context_.member();
    if (!member) {
        return fail_for_now("this folder has joined no community, and so has no pass");
    }
    auto const& charter = member->charter;
    // A dispute must not be lost to a rotation, so the arbiter is shown a pass under any key.
    bool const is_for_arbiter = scope == PassScope::buyer_at_arbiter || scope == PassScope::seller_at_arbiter;
    if (auto const live = context_.live(); live->is_shut_out() && !is_for_arbiter) {
        return fail_for_now("{}", bank::explain(live->is_removed ? bank::Refusal::removed : bank::Refusal::closed));
    }
    auto const bank_now = context_.pass_time(now);
    auto const today = bank_now ? std::optional(community::day_at(*bank_now)) : std::nullopt;
    // The contract's day comes first, or a request that is repeated in another week would link two pseudonyms.
    for (auto const day : {contract_day, today}) {
        if (!day) {
            continue;
        }
        auto const held = context_.store.pass(*day);
        if (!held) {
            continue;
        }
        auto const* const key = is_for_arbiter ? charter.key(held->key) : &key_for_pass(context_.store, charter, *day);
        if (key != nullptr && ecash::id_of(*key) == held->key) {
            return context_.scheme.show_pass(*key, held->pass, {charter.id(), *day, scope, context});
        }
    }
    return today ? fail_for_now("the bank has not given this wallet a pass for today") : day_is_unknown();
}

Result<> PassHolder::check(Instant now, ShownPass const& pass, Digest const& context) {
    auto const member = context_.member();
    if (!member || member->charter.current().key(pass.key) == nullptr) {
        return fail_for_now("the pass is under a bank key that is retired, or not known here yet");
    }
    auto const bank_now = context_.pass_time(now);
    if (!bank_now) {
        return day_is_unknown();
    }
    if (!community::is_current(pass.day, *bank_now)) {
        return fail_for_now("the pass is for another day");
    }
    return community::check_pass(context_.scheme, member->charter, pass, PassScope::peer, context);
}

} // namespace quid::wallet
