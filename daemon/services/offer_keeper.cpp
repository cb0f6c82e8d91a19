#include "quid/daemon/services/offer_keeper.hpp"

#include "quid/base/ticker.hpp"

#include <spdlog/spdlog.h>

namespace quid::services {
namespace {

constexpr auto list_interval = std::chrono::hours(1);
/// After a failure, and while the list is about to run out.
constexpr auto hurried_list_interval = std::chrono::minutes(1);

} // namespace

OfferKeeper::OfferKeeper(Stores& stores) : stores_(stores), ticks_(repeat(idle_pause, [this] { tick(); })) {}

OfferKeeper::~OfferKeeper() {
    client_.cancel();
}

std::shared_ptr<OpenOffer const> OfferKeeper::current() {
    std::scoped_lock const lock(mutex_);
    return stores_.use([&](OpenStores const& open) {
        auto gate = open.bank_front->gate();
        if (auto const edition = gate.edition(); edition != edition_) {
            offer_ = OpenOffer::load(gate);
            edition_ = edition;
        }
        return offer_;
    });
}

bool OfferKeeper::is_due(std::string const& source) {
    auto& [due, changed] = sources_[source];
    std::error_code missing;
    auto const latest = is_web_address(source) ? changed : std::filesystem::last_write_time(source, missing);
    return std::exchange(changed, latest) != latest || std::chrono::steady_clock::now() >= due;
}

Result<> OfferKeeper::refresh(OpenOffer const& offer, std::string const& source) {
    QUID_TRY(lists, fetch_revocation_lists(client_, source));
    auto sources = offer.sources;
    auto const stored = std::exchange(sources.at(source), encode(lists));
    if (stored == sources.at(source)) {
        return {};
    }
    // CRLs travel without TLS, and an old one, or another part of a split list, would admit those who are revoked.
    QUID_TRY(before, cert::read_one_source(offer.terms.policy, or_throw(decode<ListsOfSource>(stored))));
    QUID_TRY(after, cert::read_one_source(offer.terms.policy, lists));
    if (after.made < before.made) {
        return fail("it is older than the one that the bank has");
    }
    if (after.scopes != before.scopes) {
        return fail("it is for other certificates than the one that the bank has: if that is right, run `quid bank "
                    "admit` again");
    }
    QUID_CHECK(OpenOffer::of({encode(offer.terms), encode_secret(offer.settings)}, sources));
    stores_.use([&](OpenStores const& open) {
        open.bank->gate().update_lists(source, stored, sources.at(source));
        return true;
    });
    spdlog::info("Took a new CRL, with {} certificates", after.count());
    return {};
}

void OfferKeeper::tick() {
    try {
        auto const offer = current();
        if (!offer) {
            return;
        }
        for (auto const& [source, stored] : offer->sources) {
            if (!is_due(source)) {
                continue;
            }
            auto const refreshed = refresh(*offer, source);
            if (!refreshed) {
                spdlog::warn("Cannot renew a CRL: {}", refreshed.error().message);
            }
            bool const has_time = refreshed && wall_clock() + list_interval < offer->revocations.ends;
            sources_[source].due =
                std::chrono::steady_clock::now() + (has_time ? list_interval : hurried_list_interval);
        }
        if (auto const fresh = current() == offer ? offer->revocations.check_fresh(wall_clock()) : Result<>(); !fresh) {
            spdlog::error("Nobody can join with a certificate: {}", fresh.error().message);
        }
    } catch (std::exception const& error) {
        spdlog::error("Cannot read the terms for certificates: {}", error.what());
    }
}

} // namespace quid::services
