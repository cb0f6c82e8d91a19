#include "quid/daemon/services/catalogue_desk.hpp"

#include "quid/base/ticker.hpp"
#include "quid/daemon/http/metrics.hpp"
#include "quid/daemon/services/replies.hpp"

#include <spdlog/spdlog.h>

namespace quid::services {
namespace {

using catalogue::server::Keeper;

/// With the one for new guests, these are half of a server's workers. So a catalogue that is read hard, or whose store
/// hangs, leaves the bank the other half.
constexpr std::size_t catalogue_lanes = 3;

} // namespace

CatalogueDesk::CatalogueDesk(Stores& stores, Duration interval)
    : stores_(stores), catalogue_(stores.folder()),
      feed_key_(stores.use([](OpenStores const& open) { return open.bank_front->feed_key(); })),
      guestbook_({PassScope::catalogue_reader, PassScope::publisher},
                 stores.use([](OpenStores const& open) { return open.bank->parameters().bank.pin; }),
                 [&stores](std::uint32_t after) {
                     return stores.use(
                         [&](OpenStores const& open) { return open.bank_front->parameters_after(after); });
                 }) {
    look_after_store();
    chores_ = repeat(interval, [this] { look_after_store(); });
}

void CatalogueDesk::note_failure(std::exception const& error) {
    if (works_.exchange(false)) {
        spdlog::error("The catalogue is out of order: {}", error.what());
    }
}

void CatalogueDesk::look_after_store() {
    if (stores_.folder().is_migrating()) {
        return;
    }
    try {
        bool const is_recovering = !works_;
        auto const totals = catalogue_.use([&](Keeper& keeper) {
            keeper.tidy(wall_clock());
            if (is_recovering) {
                keeper.try_writing();
            }
            return keeper.totals();
        });
        std::scoped_lock const lock(totals_mutex_);
        totals_ = totals;
        if (is_recovering) {
            works_ = true;
            spdlog::info("The catalogue works again");
        }
    } catch (std::exception const& error) {
        note_failure(error);
    }
}

std::string CatalogueDesk::party_of(http::Request const& request) {
    auto const party = guestbook_.party_of(wall_clock(), as_bytes(request.body));
    if (party.starts_with("guest ")) {
        return fmt::format("catalogue lane {}", std::hash<std::string>()(party) % catalogue_lanes);
    }
    // Also an envelope that is only answered with a request for a pass: its token may be admitted meanwhile.
    return "new guests of the catalogue";
}

http::Response CatalogueDesk::answer(http::Request const& request) {
    auto const guest = guestbook_.admit(wall_clock(), as_bytes(request.body));
    return binary_response(guest ? guests::reply_with(serve(*guest)) : guest.error());
}

Result<Bytes> CatalogueDesk::serve(guests::Admitted const& guest) {
    auto const request = decode<catalogue::Request>(guest.request);
    if (!request && request.error().kind == ErrorKind::incompatible) {
        return fail_for_now("the server runs an older version of Quid: ask its operator to upgrade");
    }
    if (!request) {
        return fail("the catalogue cannot read the request");
    }
    if (stores_.folder().is_migrating()) {
        return fail_for_now("the catalogue is moving its data: try again later");
    }
    try {
        QUID_TRY(reply, catalogue_.use([&](Keeper& keeper) {
            return keeper.answer(wall_clock(), guest.scope, guest.member, *request, feed_key_);
        }));
        return encode(reply);
    } catch (std::exception const& error) {
        note_failure(error);
        return fail_for_now("the community's catalogue is out of order: try again later, or tell its operator");
    }
}

std::string CatalogueDesk::metrics() const {
    std::scoped_lock const lock(totals_mutex_);
    return http::metric("catalogue_up", "1 while the catalogue's store works.", works_ ? 1 : 0) +
           http::metric("catalogue_entries", "Entries by state.", "state",
                        {{"listed", totals_.entries}, {"pending", totals_.submissions}}) +
           http::metric("catalogue_reports", "Reports that await the operator.", totals_.reports) +
           http::metric("catalogue_wishes", "Requests for torrents that have not expired.", totals_.wishes) +
           http::metric("catalogue_feed_items_total", "Items of the feed.", totals_.feed_length);
}

} // namespace quid::services
