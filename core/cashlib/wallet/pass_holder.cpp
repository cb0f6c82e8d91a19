#include "quid/cashlib/wallet/pass_holder.hpp"

#include "quid/cashlib/community/pass.hpp"

namespace quid::wallet {

Result<ShownPass> PassHolder::show(Instant now, PassScope scope, Digest const& context, std::optional<Day> other_day) {
    auto const member = context_.member();
    if (!member) {
        return fail_for_now("this folder has joined no community, and so has no pass");
    }
    auto const& charter = member->charter;
    // Only the arbiter takes a pass under a retired key.
    bool const is_for_arbiter = scope == PassScope::buyer_at_arbiter || scope == PassScope::seller_at_arbiter;
    auto const today = community::day_at(context_.bank_time(now));
    for (auto const day : {today, other_day.value_or(today)}) {
        auto const held = context_.store.pass(day);
        if (!held) {
            continue;
        }
        auto const* const key = is_for_arbiter ? charter.key(held->key) : charter.current().key(held->key);
        if (key != nullptr) {
            return context_.scheme.show_pass(*key, held->pass, {charter.id(), day, scope, context});
        }
    }
    return fail_for_now("the bank has not given this wallet a pass for today");
}

Result<> PassHolder::check(Instant now, ShownPass const& pass, Digest const& context) {
    auto const member = context_.member();
    if (!member || member->charter.current().key(pass.key) == nullptr) {
        return fail_for_now("the pass is under a bank key that is retired, or not known here yet");
    }
    if (!community::is_current(pass.day, context_.bank_time(now))) {
        return fail_for_now("the pass is for another day");
    }
    return community::check_pass(context_.scheme, member->charter, pass, PassScope::peer, context);
}

} // namespace quid::wallet
