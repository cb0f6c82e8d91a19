#include "quid/daemon/node/catalogue/steward.hpp"

#include "quid/base/text.hpp"
#include "quid/base/ticker.hpp"
#include "quid/daemon/node/catalogue/offer.hpp"

#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

constexpr Duration steward_pause = std::chrono::seconds(2);
/// Each further pause is twice as long.
constexpr Duration first_tracker_look = std::chrono::seconds(10);
constexpr Duration price_retry = std::chrono::minutes(1);
constexpr Duration refused_price_retry = std::chrono::hours(1);

} // namespace

Steward::Steward(Library& library, catalogue::Copy& copy)
    : library_(library), copy_(copy), thread_(repeat(steward_pause, [this] { do_chores(); })) {}

void Steward::do_chores() {
    try {
        look_for_new_tracker();
        log_wanted();
        follow_prices();
    } catch (std::exception const& error) {
        spdlog::error("The upkeep of the catalogue failed: {}", error.what());
    }
}

void Steward::look_for_new_tracker() {
    auto const status = library_.finder().connectivity().tracker;
    // The bank's own tracker sends members on by itself.
    if (!status || status->problem.empty() || !copy_.index().profile().value_or(catalogue::Profile()).tracker) {
        tracker_failed_.reset();
        return;
    }
    if (auto const now = std::chrono::steady_clock::now(); !tracker_failed_ || now >= next_look_) {
        tracker_failed_ = tracker_failed_.value_or(now);
        next_look_ = now + first_tracker_look + (now - *tracker_failed_);
        copy_.read({});
    }
}

std::vector<api::WantedTorrent> Steward::wanted() {
    std::vector<api::WantedTorrent> wanted;
    auto const wishes = copy_.index().wishes();
    if (wishes.empty()) {
        return wanted;
    }
    auto const community = copy_.parameters().map(&community::Parameters::id).value_or(CommunityId());
    auto const asked_for = matcher_.requests_by_id(community, wishes);
    if (asked_for.empty()) {
        return wanted;
    }
    auto const lock = library_.enter();
    for (auto const& [id, requests] : asked_for) {
        auto const* const torrent = library_.torrents().find(id);
        if (torrent == nullptr || !is_held_whole(*torrent)) {
            continue;
        }
        if (auto const mark = torrent->community_mark(); mark && mark->community != community) {
            continue;
        }
        auto const offer = check_offer(*torrent, library_.settings(), community);
        if (offer || offer.error().is_transient()) {
            continue;
        }
        auto const price =
            price_for_members(*torrent, library_.settings(), community).value_or(torrent->standard_price);
        wanted.push_back({id, torrent->hash(), torrent->name(), requests,
                          requests * count(cost_of(torrent->size, price)), offer.error().message});
    }
    return wanted;
}

void Steward::log_wanted() {
    for (auto const& torrent : wanted()) {
        if (std::exchange(logged_requests_[torrent.hash], torrent.requests) < torrent.requests) {
            spdlog::info("{} is asked for (requests: {}), and would earn {} credits, but {}", printable(torrent.name),
                         torrent.requests, torrent.earnings, printable(torrent.advice));
        }
    }
}

std::vector<Steward::Asking> Steward::askings() {
    std::vector<Asking> askings;
    auto own_entries = copy_.index().own_entries();
    std::erase_if(own_entries,
                  [](auto const& own) { return own.second.stage == catalogue::OwnEntry::Stage::withdrawn; });
    if (own_entries.empty()) {
        return askings;
    }
    auto const community = copy_.parameters().map(&community::Parameters::id).value_or(CommunityId());
    auto const lock = library_.enter();
    askings.reserve(own_entries.size());
    for (auto& [hash, own] : own_entries) {
        auto const* const torrent = library_.torrents().find(to_hex(hash));
        askings.push_back({std::move(own)});
        if (torrent != nullptr) {
            askings.back().id = torrent->id;
            askings.back().price = price_to_list(*torrent, library_.settings(), community);
        }
    }
    return askings;
}

void Steward::follow_prices() {
    using Clock = std::chrono::steady_clock;
    for (auto const& [own, id, price] : askings()) {
        auto const& listing = own.listing;
        std::unique_lock lock(mutex_);
        if (!price || *price == listing.price || own.stage != catalogue::OwnEntry::Stage::seen_in_feed) {
            setbacks_.erase(listing.torrent);
            continue;
        }
        auto const setback = setbacks_.find(listing.torrent);
        bool const is_repeated = setback != setbacks_.end() && setback->second.price == *price;
        if (is_repeated && Clock::now() < setback->second.next_try) {
            continue;
        }
        lock.unlock();
        auto const changed = copy_.change_price(listing.torrent, *price);
        if (changed) {
            spdlog::info("The catalogue has been told the new price of {}", listing.name);
            continue;
        }
        if (!is_repeated) {
            spdlog::warn("The catalogue still has the old price of {}: {}", listing.name, changed.error().message);
        }
        lock.lock();
        setbacks_[listing.torrent] = {*price, changed.error().message,
                                      Clock::now() +
                                          (changed.error().is_transient() ? price_retry : refused_price_retry)};
    }
}

std::vector<api::StaleEntry> Steward::stale() {
    std::vector<api::StaleEntry> stale;
    auto const standard = library_.standard_price();
    for (auto const& [own, id, price] : askings()) {
        auto const hash = to_hex(own.listing.torrent);
        auto const entry = copy_.index().find(hash).value_or(std::nullopt);
        if (!entry || price == entry->listing.price) {
            continue;
        }
        auto problem = fmt::format("it stays in the catalogue, though this daemon no longer offers it to members: "
                                   "`quid unpublish {}` takes it out",
                                   hash);
        if (price) {
            std::scoped_lock const lock(mutex_);
            auto const setback = setbacks_.find(own.listing.torrent);
            bool const is_followed =
                own.stage == catalogue::OwnEntry::Stage::seen_in_feed && *price != own.listing.price;
            problem = fmt::format(
                "the catalogue lists it at {} credits per GiB, and this daemon asks {}: {}",
                count(at_standard(entry->listing.price, standard)), count(at_standard(*price, standard)),
                setback != setbacks_.end() ? setback->second.reason
                : is_followed              ? "the entry is being changed"
                              : fmt::format("unless the change awaits approval, run `quid publish {}`", *id));
        }
        stale.push_back({hash, entry->listing.name, id, std::move(problem)});
    }
    return stale;
}

} // namespace quid::node
