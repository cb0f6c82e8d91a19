#include "quid/daemon/services/tracker_desk.hpp"

#include "quid/base/ticker.hpp"

namespace quid::services {
namespace {

tracker::ServiceOptions bank_tracker_options(Stores& stores, http::Endpoint const& listen) {
    return {listen,
            {or_throw(http::key_pin(stores.folder().tls().certificate)).bytes},
            [&stores](std::uint32_t after) {
                return stores.use([&](OpenStores const& open) { return open.bank_front->parameters_after(after); });
            },
            [&stores] { return stores.use([](OpenStores const& open) { return open.bank->parameters().bank.url; }); }};
}

} // namespace

TrackerDesk::TrackerDesk(Stores& stores, CatalogueDesk& catalogue, http::Endpoint const& listen)
    : catalogue_(catalogue), service_(bank_tracker_options(stores, listen)) {
    follow_profile();
    ticks_ = repeat(std::chrono::seconds(1), [this] { follow_profile(); });
}

void TrackerDesk::follow_profile() {
    // While the catalogue is out of order, which its desk reports, things stay as they are.
    if (catalogue_.works()) {
        std::ignore = attempt([&] {
            service_.defer_to(catalogue_.catalogue().use([](auto& keeper) { return keeper.profile().tracker; }));
            return Result<>();
        });
    }
}

} // namespace quid::services
