#include "quid/daemon/node/catalogue/offer.hpp"

#include "quid/base/text.hpp"
#include "quid/p2p/plugin/piece_facts.hpp"

#include <libtorrent/torrent_info.hpp>

#include <numeric>

namespace quid::node {
namespace {

bool belongs_elsewhere(Torrent const& torrent, CommunityId const& community) {
    auto const mark = torrent.community_mark();
    return mark && mark->community != community;
}

bool belongs_to_a_private_tracker(Torrent const& torrent) {
    return torrent.info && torrent.info->priv() && !torrent.community_mark();
}

/// The pieces of a v1 torrent are paid for with their padding.
std::int64_t traded_size(lt::torrent_info const& info) {
    auto const lengths = p2p::piece_lengths(info);
    return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
}

} // namespace

bool is_held_whole(Torrent const& torrent) {
    return torrent.info && torrent.is_complete() && torrent.have() == torrent.size && !torrent.files.is_missing();
}

std::optional<Price> price_for_members(Torrent const& torrent, Settings const& settings, CommunityId const& community) {
    auto const stance = torrent.stance(settings);
    return stance.mode == p2p::TradeMode::paid && !belongs_elsewhere(torrent, community) ? stance.price : std::nullopt;
}

std::optional<Price> price_to_list(Torrent const& torrent, Settings const& settings, CommunityId const& community) {
    auto const asked = price_for_members(torrent, settings, community);
    if (!asked) {
        return std::nullopt;
    }
    auto const mark = torrent.community_mark();
    return mark ? mark->price : relative_to(*asked, torrent.standard_price);
}

Result<> check_offer(Torrent const& torrent, Settings const& settings, CommunityId const& community) {
    auto const id = torrent.id;
    if (belongs_elsewhere(torrent, community)) {
        return fail("it belongs to another community: make a new torrent of its files, with `quid create`");
    }
    if (belongs_to_a_private_tracker(torrent)) {
        return fail("it belongs to a private tracker: make a new torrent of its files, with `quid create`");
    }
    if (torrent.is_checking() || torrent.is_moving()) {
        return fail_for_now("its files are being checked or moved: wait until `quid list` shows it seeding");
    }
    if (auto const error = torrent.local_error(); !error.empty()) {
        return fail("{}", error);
    }
    if (!is_held_whole(torrent)) {
        return torrent.info && torrent.is_complete()
                   ? fail("some of its files are not here: fetch them with `quid set {} --get all`", id)
                   : fail("it is not complete: let it finish first");
    }
    if (!price_for_members(torrent, settings, community)) {
        return fail("it is an ordinary torrent, which members do not look for here: give it a price, with `quid set {} "
                    "--price {}{}`. A price of 0 shares it with members for free",
                    id, count(torrent.standard_price), torrent.record.money.free_rate ? " --free-rate none" : "");
    }
    if (torrent.record.run == RunChoice::seeded_enough) {
        return fail("it has reached its seeding limit: lift that with `quid set {0} --ratio none --seed-time none "
                    "--idle-time none`, and run `quid resume {0}`",
                    id);
    }
    if (!torrent.is_wanted_running()) {
        return fail("it is paused: run `quid resume {}`", id);
    }
    if (auto const wait = torrent.wait(); wait.reason != api::WaitReason::none) {
        return fail("{}", wait.message);
    }
    if (torrent.activity != Activity::seeding) {
        return fail("it waits in the queue: run `quid resume --now {}`", id);
    }
    if (!settings.member_tracker) {
        return fail("members could not find this daemon: turn on the setting member-tracker-enabled");
    }
    return {};
}

TorrentId catalogue_id(InfoHashes const& hashes) {
    TorrentId id;
    std::copy_n((hashes.v1.empty() ? hashes.v2 : hashes.v1).begin(), id.bytes.size(), id.bytes.begin());
    return id;
}

catalogue::Listing listing_of(Torrent const& torrent, Price price) {
    auto const& hashes = torrent.record.hashes;
    catalogue::Listing listing{.torrent = catalogue_id(hashes),
                               .has_v1 = !hashes.v1.empty(),
                               .name = printable(torrent.name()),
                               .size = traded_size(*torrent.info),
                               .price = price};
    if (!hashes.v2.empty()) {
        std::ranges::copy(hashes.v2, listing.v2_hash.emplace().bytes.begin());
    }
    return listing;
}

} // namespace quid::node
