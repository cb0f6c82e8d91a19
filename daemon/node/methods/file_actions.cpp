// The methods that check, move and delete a torrent's files, and that carry the user's say about them.
#include "quid/daemon/node/files/folder.hpp"
#include "quid/daemon/node/methods/methods.hpp"
#include "quid/daemon/node/torrents/placement.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

/// From then on, files that are missing are downloaded again.
void accept_loss(Torrent const& torrent, Record& record) {
    if (torrent.files.trouble && torrent.files.trouble->kind == Trouble::Kind::drive_missing) {
        throw rpc::BadArgument(fmt::format("the drive at {} is not mounted: mount it, or name a new place for {}",
                                           record.placement.mount_point, torrent.name()));
    }
    record.has_data = false;
}

Result<api::Nothing> verify_torrents(Library& library, api::Act<api::Action::verify> const& request) {
    auto const lock = library.enter_at_rest(selecting(request.torrents));
    auto const torrents = select_torrents(library.torrents(), request.torrents);
    library.adjust(torrents, [](Torrent const& torrent, Record& record) {
        if (torrent.info) {
            accept_loss(torrent, record);
            record.must_verify = true;
        }
    });
    // An earlier recheck may have ended in trouble, and then the record has not changed.
    library.forget_trouble(torrents);
    return {};
}

template <api::Action What>
Result<api::Nothing> answer_conflicts(Library& library, api::Act<What> const& request) {
    auto const answer = What == api::Action::replace ? ConflictAnswer::replace : ConflictAnswer::keep_both;
    QUID_CHECK(library.answer_conflicts(select_torrents(library.torrents(), request.torrents), answer));
    return {};
}

Result<api::Nothing> buy_again(Library& library, api::Act<api::Action::buy_again> const& request) {
    auto torrents = select_torrents(library.torrents(), request.torrents);
    std::erase_if(torrents, [](Torrent const* torrent) { return !torrent->lacks_paid_data(); });
    if (torrents.empty()) {
        return fail("there is nothing to buy again: no piece that was paid for is missing");
    }
    library.change(torrents, [](Torrent const& torrent, Record& record) {
        if (torrent.files.is_missing()) {
            accept_loss(torrent, record);
        }
    });
    std::ranges::for_each(torrents, [](Torrent* torrent) { torrent->may_buy_again = true; });
    return {};
}

Result<api::RemovedTorrents> remove_torrents(Library& library, api::RemoveTorrents const& request) {
    QUID_TRY(kept, library.remove(selecting(request.torrents), request.with_data));
    api::RemovedTorrents reply;
    if (!kept.empty()) {
        reply.kept_files.emplace(kept.begin(), kept.end());
    }
    return reply;
}

/// The downloads that lie in the folder for incomplete files, and of which `folder` has nothing. It waits for the
/// drive.
std::set<std::int64_t> staying_incomplete(Library& library, api::Selection const& torrents, std::string const& folder) {
    std::set<std::int64_t> staying;
    for (auto const& torrent : library.snapshot(selecting(torrents)).torrents) {
        auto const& record = torrent.record;
        auto const is_there = [&](std::string const& name) {
            return stamp_at(std::filesystem::path(folder) / name).has_value();
        };
        if (!record.final_folder.empty() && !record.destination && !torrent.files.is_missing() &&
            (!record.has_data ||
             !(is_there(torrent.name()) || (torrent.info && is_there(torrent.info->orig_files().name()))))) {
            staying.insert(torrent.id);
        }
    }
    return staying;
}

Result<api::Nothing> set_location(Library& library, api::LocateTorrents const& request) {
    auto const folder = api::absolute_path(request.location, api::key_of(&api::LocateTorrents::location));
    if (request.move) {
        QUID_CHECK(move_torrents(library, request.torrents, folder));
        return {};
    }
    QUID_TRY(site, prepare_site(folder));
    auto const staying = staying_incomplete(library, request.torrents, folder);
    auto const lock = library.enter_at_rest(selecting(request.torrents));
    library.change(select_torrents(library.torrents(), request.torrents), [&](Torrent const& torrent, Record& record) {
        if (torrent.is_moving()) {
            throw rpc::BadArgument(torrent.name() + " is still being moved: try again when that is done");
        }
        if (staying.contains(torrent.id) && !record.final_folder.empty()) {
            return set_final_site(record, site);
        }
        // A move that waits for a drive is given up. If its data is where it was going, so are its new names.
        auto const given_up = std::exchange(record.destination, std::nullopt);
        record.placement = at_site(given_up && given_up->folder == folder ? *given_up : record.placement, site);
        set_final_site(record, site);
        record.must_verify = record.has_data = torrent.info != nullptr;
    });
    return {};
}

Result<api::RenamedPath> rename_path(Library& library, api::RenamePath const& request) {
    api::RenamedPath reply{0, request.path, request.name};
    auto const select_one = [&](TorrentList& all) {
        auto torrents = select_torrents(all, request.torrents);
        if (torrents.size() != 1) {
            throw rpc::BadArgument(fmt::format("{} needs exactly one torrent", api::RenamePath::method.name));
        }
        reply.id = torrents.front()->id;
        return torrents;
    };
    QUID_CHECK(library.move(select_one,
                            [&](Torrent const& torrent) { return with_renamed(torrent, request.path, request.name); }));
    return reply;
}

} // namespace

Result<> move_torrents(Library& library, api::Selection const& torrents, std::string const& folder) {
    QUID_TRY(site, prepare_site(folder));
    QUID_CHECK(library.move(selecting(torrents),
                            [&](Torrent const& torrent) { return at_site(torrent.record.placement, site); }));
    // Whoever moves a download to the folder for incomplete files, where it lies already, wants it to stay.
    auto const lock = library.enter();
    auto staying = select_torrents(library.torrents(), torrents);
    std::erase_if(staying, [&](Torrent const* torrent) {
        return torrent->record.final_folder.empty() || torrent->record.placement.folder != folder;
    });
    if (!staying.empty()) {
        library.change(staying, [&](Torrent const&, Record& record) { set_final_site(record, site); });
    }
    return {};
}

void add_file_methods(rpc::Methods& methods, Library& library) {
    methods.add<api::Act<api::Action::verify>>([&](auto const& request) { return verify_torrents(library, request); });
    add_locked(methods, library, answer_conflicts<api::Action::keep_both>);
    add_locked(methods, library, answer_conflicts<api::Action::replace>);
    add_locked(methods, library, buy_again);
    methods.add<api::RemoveTorrents>([&](auto const& request) { return remove_torrents(library, request); });
    methods.add<api::LocateTorrents>([&](auto const& request) { return set_location(library, request); });
    methods.add<api::RenamePath>([&](auto const& request) { return rename_path(library, request); });
}

} // namespace quid::node
