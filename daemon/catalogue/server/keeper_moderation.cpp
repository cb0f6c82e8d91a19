// The part of Keeper that carries out the operator's decisions.
#include "quid/daemon/catalogue/server/keeper.hpp"

namespace quid::catalogue::server {
namespace {

tl::unexpected<Error> awaits_nothing(TorrentId const& torrent) {
    return fail("{} does not await approval: `quid bank catalogue pending` lists what does", to_hex(torrent));
}

} // namespace

Result<> Keeper::approve(Instant now, TorrentId const& torrent) {
    return at_once([&]() -> Result<> {
        auto const listing = submission(torrent);
        if (!listing) {
            return awaits_nothing(torrent);
        }
        if (number("SELECT was_shown FROM submissions WHERE torrent = ?", torrent) == 0) {
            return fail("the words of {} are new or have changed: read them with `quid bank catalogue pending` first",
                        to_hex(torrent));
        }
        list(now, holding(torrent).value(), *listing);
        return {};
    });
}

std::size_t Keeper::approve_shown(Instant now) {
    return at_once([&] {
        auto const shown =
            database_->list<TorrentId>("SELECT torrent FROM submissions WHERE was_shown = 1 ORDER BY date, torrent");
        for (auto const& torrent : shown) {
            or_throw(approve(now, torrent));
        }
        return shown.size();
    });
}

Result<> Keeper::reject(TorrentId const& torrent) {
    return at_once([&]() -> Result<> {
        auto const listing = submission(torrent);
        if (!listing) {
            return awaits_nothing(torrent);
        }
        database_->execute("INSERT INTO rejections (mark, torrent) VALUES (?, ?)",
                           mark_of(holding(torrent).value().publisher, *listing), torrent);
        drop_submission(torrent);
        return {};
    });
}

Result<Pseudonym> Keeper::remove(Instant now, TorrentId const& torrent, Barred barred) {
    return at_once([&]() -> Result<Pseudonym> {
        auto held = holding(torrent);
        if (!held) {
            auto const former = database_->find<Pseudonym>(
                "SELECT publisher FROM reports WHERE torrent = ? ORDER BY date DESC", torrent);
            if (!former) {
                return fail("{} is not in the catalogue", to_hex(torrent));
            }
            held = Holding{torrent, torrent, *former};
        }
        auto const reported = database_->list<Pseudonym>("SELECT publisher FROM reports WHERE torrent = ?", torrent);
        if (!reported.empty() && std::ranges::count(reported, held->publisher) == 0) {
            return fail("the reports of {} are about an entry that was withdrawn, and another member has published it "
                        "since: to remove that entry too, dismiss them first",
                        to_hex(torrent));
        }
        take_down_and_bar(now, *held, barred);
        return held->publisher;
    });
}

void Keeper::take_down_and_bar(Instant now, Holding const& held, Barred barred) {
    take_down(held);
    dismiss(held.torrent);
    database_->execute("INSERT INTO bars (torrent, second_name, publisher, date) VALUES (?, ?, ?, ?)", held.torrent,
                       held.second_name, barred == Barred::everyone ? std::nullopt : std::optional(held.publisher),
                       date_at(now));
}

Result<> Keeper::unbar(TorrentId const& torrent) {
    return at_once([&]() -> Result<> {
        // A publisher may have given another's torrent as the second name of its own.
        auto const bars = database_->execute("DELETE FROM bars WHERE torrent = ?", torrent) +
                          database_->execute("UPDATE bars SET second_name = torrent WHERE second_name = ?", torrent);
        if (bars + database_->execute("DELETE FROM rejections WHERE torrent = ?", torrent) == 0) {
            return fail("{} is not barred: `quid bank catalogue barred` lists what is", to_hex(torrent));
        }
        return {};
    });
}

int Keeper::dismiss(std::optional<TorrentId> const& torrent) {
    return at_once([&] {
        has_erased_ = true;
        return torrent ? database_->execute("DELETE FROM reports WHERE torrent = ?", *torrent)
                       : database_->execute("DELETE FROM reports");
    });
}

void Keeper::stop(Pseudonym const& publisher) {
    at_once([&] {
        for (auto const& torrent :
             database_->list<TorrentId>("SELECT torrent FROM submissions WHERE publisher = ?", publisher)) {
            drop_submission(torrent);
        }
        return database_->execute("INSERT INTO stopped_publishers (publisher) VALUES (?) ON CONFLICT DO NOTHING",
                                  publisher);
    });
}

std::size_t Keeper::remove_all_of(Instant now, Pseudonym const& publisher, Barred barred) {
    return at_once([&] {
        auto const own = database_->list<TorrentId>("SELECT torrent FROM entries WHERE publisher = ?", publisher);
        for (auto const& torrent : own) {
            take_down_and_bar(now, holding(torrent).value(), barred);
        }
        return own.size();
    });
}

Result<> Keeper::reinstate(Pseudonym const& publisher) {
    return at_once([&]() -> Result<> {
        if (database_->execute("DELETE FROM stopped_publishers WHERE publisher = ?", publisher) == 0) {
            return fail("that publisher is not stopped: `quid bank catalogue publishers` shows who is");
        }
        return {};
    });
}

} // namespace quid::catalogue::server
