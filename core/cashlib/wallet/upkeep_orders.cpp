// What a member asks of the wallet about machines and gifts. Each call takes its turn with the upkeep.
#include "quid/cashlib/wallet/upkeep.hpp"

namespace quid::wallet {

Result<community::Invite> Upkeep::link_machine(Instant now) {
    std::scoped_lock const lock(mutex_);
    return fleet_.link(now, *context_.member());
}

Result<> Upkeep::unlink_machine(Instant now, bank::MachineNumber number) {
    std::scoped_lock const lock(mutex_);
    return fleet_.unlink(now, *context_.member(), number);
}

Result<GiftNumber> Upkeep::begin_gift(Instant now, Credits amount, bool is_invite) {
    std::scoped_lock const lock(mutex_);
    return giving_.begin(now, *context_.member(), amount, is_invite);
}

Result<> Upkeep::look_up_gifts() {
    std::scoped_lock const lock(mutex_);
    return giving_.look_up(*context_.member());
}

Result<Credits> Upkeep::receive_gift(Instant now, community::Invite const& link) {
    std::scoped_lock const lock(mutex_);
    return claiming_.receive(now, *context_.member(), link);
}

Result<Credits> Upkeep::take_back_gift(Instant now, GiftNumber number) {
    std::scoped_lock const lock(mutex_);
    return claiming_.take_back(now, *context_.member(), number);
}

} // namespace quid::wallet
