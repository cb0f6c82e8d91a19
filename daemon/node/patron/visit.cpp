#include "quid/daemon/node/patron/visit.hpp"

#include "quid/daemon/node/metadata/extension.hpp"
#include "quid/daemon/node/torrents/resume_data.hpp"
#include "quid/p2p/plugin/trading.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

/// The tracker's second try, by the less likely ways through a NAT, comes after five seconds.
/// A cheat that the tracker does not count could otherwise stand in for a seeder that is still on its way.
constexpr auto shortest_gathering = std::chrono::seconds(8);
constexpr auto longest_gathering = std::chrono::seconds(20);
/// Until the first seeder is met, which includes fetching the metadata.
constexpr auto longest_approach = std::chrono::minutes(2);
/// The tracker's count may be older than this visit.
constexpr auto shortest_lonely_visit = std::chrono::seconds(3);

} // namespace

Torrent const* own_torrent(Library& library, InfoHashes const& hashes) {
    for (auto const& hash : hashes.names()) {
        if (auto const* const torrent = library.torrents().find(hash)) {
            return torrent;
        }
    }
    return nullptr;
}

Result<std::unique_ptr<SwarmVisit>> SwarmVisit::begin(Library& library, WardRecord const& ward,
                                                      std::optional<WardMetadata> const& metadata) {
    std::unique_ptr<SwarmVisit> visit(new SwarmVisit(library, ward.id));
    auto const lock = library.enter();
    auto const* const own = own_torrent(library, ward.hashes);
    QUID_CHECK(own != nullptr ? visit->join_own(*own) : visit->add_visitor(ward, metadata));
    library.trading().gather_seeders(visit->key_);
    library.finder().seek_seeders(visit->id_, visit->handle_);
    return visit;
}

Result<> SwarmVisit::join_own(Torrent const& torrent) {
    if (!torrent.members) {
        return fail("this daemon has it as an ordinary torrent: give it a price, with `quid set {} --price N`",
                    torrent.id);
    }
    if (!torrent.is_running()) {
        return fail("this daemon has it as torrent {}, which is not running: resume it, or remove it from the list",
                    torrent.id);
    }
    key_ = torrent.record.key;
    handle_ = *torrent.handle;
    is_seeded_here_ = torrent.status.is_seeding;
    return {};
}

Result<> SwarmVisit::add_visitor(WardRecord const& ward, std::optional<WardMetadata> const& metadata) {
    namespace flags = lt::torrent_flags;
    lt::add_torrent_params params;
    // What cannot be read is fetched again.
    if (auto const source = metadata ? parse_stored_metainfo(metadata->metainfo) : fail("none is stored")) {
        params = read_progress(metadata->hashes);
        params.ti = source->info;
        params.info_hashes = source->info->info_hashes();
    } else {
        std::ranges::copy(ward.hashes.v1, params.info_hashes.v1.begin());
        std::ranges::copy(ward.hashes.v2, params.info_hashes.v2.begin());
    }
    params.save_path = LibtorrentDisk::nowhere;
    params.flags = flags::disable_dht | flags::disable_lsd | flags::disable_pex | flags::apply_ip_filter |
                   flags::duplicate_is_error;
    auto doorkeeper = library_.trading().prepare_visit(key_, params);
    if (!doorkeeper) {
        return fail("the wallet is locked, or this daemon has joined no community");
    }
    add_metadata_extensions(params, std::move(doorkeeper),
                            [letterbox = letterbox_](lt::torrent_handle const&, std::string fetched) {
                                std::scoped_lock const lock(letterbox->mutex);
                                letterbox->metadata = std::move(fetched);
                            });
    QUID_TRY(handle, library_.engine().add(std::move(params)));
    handle_ = handle;
    return {};
}

SwarmVisit::~SwarmVisit() {
    library_.finder().stop_seeking(id_);
    std::ignore = end();
    library_.trading().end_visit(key_);
}

Result<> SwarmVisit::take_metadata() {
    std::unique_lock letter_lock(letterbox_->mutex);
    auto const metadata = std::exchange(letterbox_->metadata, {});
    letter_lock.unlock();
    if (metadata.empty()) {
        return {};
    }
    QUID_TRY(source, parse_metadata(metadata));
    auto const lock = library_.enter();
    // libtorrent would stop both.
    if (own_torrent(library_, source.record.hashes) != nullptr) {
        return fail("this daemon has it under its other hash");
    }
    handle_.set_metadata(metadata);
    fetched_metainfo_ = std::move(source.metainfo);
    return {};
}

std::optional<std::size_t> SwarmVisit::other_seeders() const {
    auto const count = MemberSwarm{id_, library_.finder().connectivity()}.headcount();
    if (!count) {
        return std::nullopt;
    }
    return count->seeding - (is_seeded_here_ && count->seeding > 0 ? 1 : 0);
}

Result<p2p::WageReport> SwarmVisit::poll() {
    auto report = library_.trading().wage_report(key_);
    if (!report || (report->is_over && !is_paying_)) {
        return fail("the torrent was added, stopped or removed on this daemon during the round");
    }
    if (is_paying_) {
        return std::move(*report);
    }
    QUID_CHECK(take_metadata());
    auto const now = Clock::now();
    if (report->bulk) {
        first_met_ = first_met_.value_or(now);
    }
    if (report->seeders == 0 && other_seeders() == 0U && now >= begun_ + shortest_lonely_visit) {
        return fail("no other member who is online seeds it");
    }
    if (!first_met_ && now >= begun_ + longest_approach) {
        auto const tracker = library_.finder().connectivity().tracker;
        return tracker && !tracker->problem.empty()
                   ? fail("the community's tracker cannot be used: {}", tracker->problem)
                   : fail("none of its seeders could be reached");
    }
    return std::move(*report);
}

bool SwarmVisit::has_gathered(p2p::WageReport const& report) const {
    auto const expected = other_seeders();
    bool const has_all = expected && report.seeders >= std::max<std::size_t>(*expected, 1);
    return first_met_ && Clock::now() >= *first_met_ + (has_all ? shortest_gathering : longest_gathering);
}

void SwarmVisit::pay(p2p::Payroll const& payroll) {
    is_paying_ = true;
    library_.trading().pay_wages(key_, payroll);
}

std::optional<p2p::WageReport> SwarmVisit::end() {
    return library_.trading().end_wages(key_);
}

void SwarmVisit::describe(WardRecord& ward) const {
    auto const info = handle_.torrent_file();
    auto const& hashes = info->info_hashes();
    ward.name = ward.name.empty() ? info->name() : ward.name;
    ward.size = real_size(*info);
    ward.hashes = {hashes.has_v1() ? Bytes(hashes.v1.begin(), hashes.v1.end()) : Bytes(),
                   hashes.has_v2() ? Bytes(hashes.v2.begin(), hashes.v2.end()) : Bytes()};
}

std::optional<WardMetadata> SwarmVisit::new_metadata() {
    if (fetched_metainfo_.empty()) {
        return std::nullopt;
    }
    auto const lock = library_.enter();
    auto progress = handle_.is_valid() ? library_.engine().resume_data(handle_) : std::nullopt;
    if (!progress) {
        return std::nullopt;
    }
    // Who seeds what is not kept.
    progress->peers.clear();
    progress->banned_peers.clear();
    auto const hashes = write_progress(std::move(*progress), handle_);
    return WardMetadata{std::exchange(fetched_metainfo_, {}), to_bytes(as_bytes({hashes.data(), hashes.size()}))};
}

} // namespace quid::node
