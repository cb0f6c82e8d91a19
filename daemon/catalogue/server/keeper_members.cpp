// The part of Keeper that answers members.
#include "quid/cashlib/community/pass.hpp"
#include "quid/daemon/catalogue/plain_text.hpp"
#include "quid/daemon/catalogue/server/keeper.hpp"

namespace quid::catalogue::server {
namespace {

TorrentId second_name_of(Listing const& listing) {
    auto name = listing.torrent;
    if (listing.v2_hash) {
        std::copy_n(listing.v2_hash->bytes.begin(), name.bytes.size(), name.bytes.begin());
    }
    return name;
}

PassScope scope_for(Request const& request) {
    return std::holds_alternative<Publish>(request) || std::holds_alternative<Withdraw>(request)
               ? PassScope::publisher
               : PassScope::catalogue_reader;
}

} // namespace

Result<Reply> Keeper::answer(Instant now, PassScope scope, Pseudonym const& member, Request const& request,
                             SigningKey const& key) {
    if (scope != scope_for(request)) {
        return fail("this request needs another kind of pass");
    }
    if (auto const* const read = std::get_if<Read>(&request)) {
        return Reply(page(*read, key));
    }
    if (auto const* const sent = std::get_if<Publish>(&request)) {
        QUID_TRY(publication, publish(now, member, sent->listing));
        return Reply(publication);
    }
    if (auto const* const withdrawal = std::get_if<Withdraw>(&request)) {
        QUID_CHECK(withdraw(member, withdrawal->torrent));
    } else if (auto const* const complaint = std::get_if<Report>(&request)) {
        QUID_CHECK(report(now, member, *complaint));
    } else {
        QUID_CHECK(ask_for(now, member, std::get<AskFor>(request).swarm));
    }
    return Reply(Done{});
}

Page Keeper::page(Read const& read, SigningKey const& key) {
    Page page;
    Head head;
    database_->transact(
        [&] {
            head.position = feed_.read(read.from, page.items);
            head.length = feed_.length();
            page.profile = profile();
        },
        store::Access::read);
    head.profile_digest = digest_of(page.profile.value());
    if (head.profile_digest == read.profile_digest) {
        page.profile.reset();
    }
    page.head = sign(key, head);
    return page;
}

Result<> Keeper::check_may_publish(Holding const& wanted, Listing const& listing) {
    auto const& [torrent, second_name, publisher, item] = wanted;
    if (number("SELECT COUNT(*) FROM stopped_publishers WHERE publisher = ?", publisher) > 0) {
        return fail("the community's operator has stopped you from publishing");
    }
    // A hybrid torrent has two names, and is the same torrent under either.
    if (number("SELECT COUNT(*) FROM bars WHERE (torrent IN (?, ?) OR second_name IN (?, ?))"
               " AND (publisher IS NULL OR publisher = ?)",
               torrent, second_name, torrent, second_name, publisher) > 0) {
        return fail("the community's operator has removed this torrent from the catalogue");
    }
    for (auto const& name :
         database_->list<TorrentId>("SELECT torrent FROM entries WHERE torrent IN (?, ?) OR second_name IN (?, ?)",
                                    torrent, second_name, torrent, second_name)) {
        auto const held = holding(name).value();
        if (held.publisher != publisher && !held.item) {
            return fail("another member has published this torrent, and that entry awaits approval");
        }
        if (held.publisher != publisher) {
            return fail("another member has published this torrent already. If that entry is wrong, tell the operator "
                        "with `quid report {} REASON`",
                        to_hex(name));
        }
        if (held.torrent != torrent || held.second_name != second_name) {
            return fail("you have published this torrent with other hashes: withdraw {} first", to_hex(name));
        }
    }
    if (number("SELECT COUNT(*) FROM rejections WHERE mark = ?", mark_of(publisher, listing)) > 0) {
        return fail("the community's operator has rejected this entry");
    }
    return {};
}

Result<Publication> Keeper::publish(Instant now, Pseudonym const& publisher, Listing const& listing) {
    QUID_CHECK(listing.check());
    return at_once([&]() -> Result<Publication> {
        Holding const wanted{listing.torrent, second_name_of(listing), publisher};
        QUID_CHECK(check_may_publish(wanted, listing));
        auto const held = holding(listing.torrent).value_or(wanted);
        if (held.item && feed_.entry(*held.item).listing == listing) {
            drop_submission(listing.torrent);
            return Publication::listed;
        }
        bool const waits_already = submission(listing.torrent) == listing;
        QUID_CHECK(waits_already ? Result<>() : use_quota(now, publisher, Quota::entries));
        database_->execute(
            "INSERT INTO entries (torrent, second_name, publisher) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            held.torrent, held.second_name, publisher);
        if (!profile().approves_first) {
            list(now, held, listing);
            return Publication::listed;
        }
        QUID_CHECK(waits_already ? Result<>() : submit(now, publisher, listing));
        return Publication::awaits_approval;
    });
}

Result<> Keeper::submit(Instant now, Pseudonym const& publisher, Listing const& listing) {
    auto const seen = number("SELECT was_shown + was_swapped FROM submissions WHERE torrent = ?", listing.torrent);
    has_erased_ |= database_->execute("DELETE FROM submissions WHERE torrent = ?", listing.torrent) > 0;
    if (number("SELECT COUNT(*) FROM submissions WHERE publisher = ?", publisher) >= max_submissions_per_publisher) {
        return fail_for_now("{} of your entries await approval: publish more once the operator has read them",
                            max_submissions_per_publisher);
    }
    if (number("SELECT COUNT(*) FROM submissions") >= max_submissions) {
        return fail_for_now("too many entries await the operator's approval: try again later");
    }
    database_->execute("INSERT INTO submissions (torrent, publisher, date, was_shown, was_swapped, listing)"
                       " VALUES (?, ?, ?, 0, ?, ?)",
                       listing.torrent, publisher, date_at(now), seen > 0, listing);
    return {};
}

Result<> Keeper::withdraw(Pseudonym const& publisher, TorrentId const& torrent) {
    return at_once([&]() -> Result<> {
        auto const held = holding(torrent);
        if (held && held->publisher != publisher) {
            return fail("only the member who published an entry can withdraw it");
        }
        // Its reports stay, or a publisher could shake them off by publishing it anew.
        if (held) {
            take_down(*held);
        }
        return {};
    });
}

Result<> Keeper::report(Instant now, Pseudonym const& reader, Report const& report) {
    QUID_CHECK(check_line("the reason", report.reason, longest_reason));
    return at_once([&]() -> Result<> {
        auto const held = holding(report.torrent);
        if (!held || !held->item) {
            return fail("the catalogue does not list this torrent");
        }
        auto const mark = mark_of(reader, report.torrent);
        if (database_->find<std::string>("SELECT reason FROM reports WHERE mark = ? AND publisher = ?", mark,
                                         held->publisher) == report.reason) {
            return {};
        }
        QUID_CHECK(use_quota(now, reader, Quota::reports));
        has_erased_ |= database_->execute("DELETE FROM reports WHERE mark = ?", mark) > 0;
        if (number("SELECT COUNT(*) FROM reports") >= max_open_reports) {
            return fail_for_now("too many reports await the operator: try again later, or use the community's contact");
        }
        database_->execute(
            "INSERT INTO reports (mark, torrent, publisher, date, reason, entry) VALUES (?, ?, ?, ?, ?, ?)", mark,
            report.torrent, held->publisher, date_at(now), report.reason, feed_.entry(*held->item));
        return {};
    });
}

Result<> Keeper::ask_for(Instant now, Pseudonym const& reader, tracker::TagStart swarm) {
    return at_once([&]() -> Result<> {
        auto const mark = mark_of(reader, swarm);
        if (number("SELECT COUNT(*) FROM wishes WHERE mark = ?", mark) > 0) {
            return {};
        }
        QUID_CHECK(use_quota(now, reader, Quota::wishes));
        database_->execute("INSERT INTO wishes (mark, item, date) VALUES (?, ?, ?)", mark,
                           feed_.append(Wish{swarm, date_at(now)}), date_at(now));
        return {};
    });
}

Result<> Keeper::use_quota(Instant now, Pseudonym const& member, Quota quota) {
    auto const [limit, what] = quota == Quota::entries   ? std::pair(daily_entries(), "publish or change {} entries")
                               : quota == Quota::reports ? std::pair(daily_reports, "report {} entries")
                                                         : std::pair(daily_wishes, "ask for {} torrents");
    auto const today = community::day_at(now);
    if (limit == 0) {
        return fail_for_now("the community's operator has closed the catalogue to new entries");
    }
    if (number("SELECT used FROM quotas WHERE day = ? AND member = ? AND kind = ?", today, member, quota) >= limit) {
        return fail_for_now("a member can {} a day: try again after midnight UTC",
                            fmt::format(fmt::runtime(what), limit));
    }
    database_->execute("INSERT INTO quotas (day, member, kind, used) VALUES (?, ?, ?, 1)"
                       " ON CONFLICT (day, member, kind) DO UPDATE SET used = quotas.used + 1",
                       today, member, quota);
    return {};
}

std::optional<Keeper::Holding> Keeper::holding(TorrentId const& torrent) {
    std::optional<Holding> found;
    database_->for_each(
        "SELECT torrent, second_name, publisher, item FROM entries WHERE torrent = ?",
        [&](store::Row const& row) {
            auto& held = found.emplace();
            row.read(held.torrent, held.second_name, held.publisher, held.item);
        },
        torrent);
    return found;
}

std::optional<Listing> Keeper::submission(TorrentId const& torrent) {
    return database_->find<Listing>("SELECT listing FROM submissions WHERE torrent = ?", torrent);
}

void Keeper::list(Instant now, Holding const& held, Listing const& listing) {
    if (held.item) {
        feed_.erase(*held.item);
        has_erased_ = true;
    }
    database_->execute("UPDATE entries SET item = ? WHERE torrent = ?", feed_.append(Entry{listing, date_at(now)}),
                       held.torrent);
    drop_submission(held.torrent);
}

void Keeper::drop_submission(TorrentId const& torrent) {
    if (database_->execute("DELETE FROM submissions WHERE torrent = ?", torrent) > 0) {
        database_->execute("DELETE FROM entries WHERE torrent = ? AND item IS NULL", torrent);
        has_erased_ = true;
    }
}

void Keeper::take_down(Holding const& held) {
    drop_submission(held.torrent);
    if (held.item) {
        feed_.erase(*held.item);
        feed_.append(Removal{held.torrent});
        database_->execute("DELETE FROM entries WHERE torrent = ?", held.torrent);
        has_erased_ = true;
    }
}

} // namespace quid::catalogue::server
