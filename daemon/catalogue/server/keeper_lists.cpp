// The part of Keeper that the operator reads.
#include "quid/base/text.hpp"
#include "quid/daemon/catalogue/plain_text.hpp"
#include "quid/daemon/catalogue/server/keeper.hpp"

#include <set>

namespace quid::catalogue::server {
namespace {

/// The one value that begins with the typed digits. Each query takes the least and the greatest value that do.
template <class Id>
Result<Id> find_by_digits(store::Database& database, std::string_view what, std::string_view typed,
                          std::initializer_list<char const*> queries) {
    constexpr std::size_t fewest_digits = 4;
    constexpr std::size_t all_digits = 2 * sizeof(Id::bytes);
    constexpr std::size_t v2_digits = 2 * sizeof(Digest::bytes);
    auto digits = lower_case(tidy_text(typed));
    if (digits.size() < fewest_digits || (digits.size() > all_digits && digits.size() != v2_digits) ||
        digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
        return fail("name a {} by {} to {} of its first digits, which are 0 to 9 and a to f", what, fewest_digits,
                    all_digits);
    }
    auto const filled_with = [&](char digit) {
        auto whole = digits;
        whole.resize(all_digits, digit);
        return or_throw(from_hex(whole));
    };
    std::set<Id> found;
    for (auto const* const query : queries) {
        auto const matches = database.list<Id>(query, filled_with('0'), filled_with('f'));
        found.insert(matches.begin(), matches.end());
    }
    if (found.empty()) {
        return fail("the catalogue knows no {} that begins with {}", what, digits);
    }
    if (found.size() > 1) {
        return fail("more than one {} begins with {}: give more digits", what, digits);
    }
    return *found.begin();
}

} // namespace

Result<TorrentId> Keeper::find_torrent(std::string_view typed) {
    return find_by_digits<TorrentId>(*database_, "torrent", typed,
                                     {"SELECT torrent FROM entries WHERE torrent BETWEEN ? AND ?",
                                      "SELECT torrent FROM entries WHERE second_name BETWEEN ? AND ?",
                                      "SELECT torrent FROM reports WHERE torrent BETWEEN ? AND ?",
                                      "SELECT torrent FROM rejections WHERE torrent BETWEEN ? AND ?",
                                      "SELECT torrent FROM bars WHERE torrent BETWEEN ? AND ?",
                                      "SELECT second_name FROM bars WHERE second_name BETWEEN ? AND ?"});
}

Result<Pseudonym> Keeper::find_publisher(std::string_view typed) {
    return find_by_digits<Pseudonym>(*database_, "publisher", typed,
                                     {"SELECT DISTINCT publisher FROM entries WHERE publisher BETWEEN ? AND ?",
                                      "SELECT publisher FROM reports WHERE publisher BETWEEN ? AND ?",
                                      "SELECT publisher FROM bars WHERE publisher BETWEEN ? AND ?",
                                      "SELECT publisher FROM stopped_publishers WHERE publisher BETWEEN ? AND ?"});
}

std::optional<Published> Keeper::entry(TorrentId const& torrent) {
    return database_->transact(
        [&]() -> std::optional<Published> {
            auto const held = holding(torrent);
            if (!held || !held->item) {
                return std::nullopt;
            }
            return Published{feed_.entry(*held->item), held->publisher};
        },
        store::Access::read);
}

std::vector<Published> Keeper::entries() {
    std::vector<Published> listed;
    database_->for_each(
        "SELECT record, publisher FROM entries JOIN feed USING (item) ORDER BY item",
        [&](store::Row const& row) { listed.push_back({std::get<Entry>(row.get<Record>(0)), row.get<Pseudonym>(1)}); });
    return listed;
}

std::vector<Submission> Keeper::show_submissions() {
    return at_once([&] {
        std::vector<Submission> waiting;
        database_->for_each("SELECT listing, date, entries.publisher, COALESCE(item, 0), was_swapped"
                            " FROM submissions JOIN entries USING (torrent) ORDER BY date, torrent",
                            [&](store::Row const& row) {
                                auto& next = waiting.emplace_back();
                                row.read(next.words.entry.listing, next.words.entry.date, next.words.publisher,
                                         next.is_edit, next.was_swapped);
                            });
        database_->execute("UPDATE submissions SET was_shown = 1 WHERE was_shown = 0");
        return waiting;
    });
}

std::vector<OpenReport> Keeper::reports() {
    std::vector<OpenReport> open;
    database_->for_each("SELECT entry, publisher, date, reason FROM reports ORDER BY date, torrent, mark",
                        [&](store::Row const& row) {
                            auto& next = open.emplace_back();
                            row.read(next.words.entry, next.words.publisher, next.date, next.reason);
                        });
    return open;
}

std::vector<Bar> Keeper::bars() {
    std::vector<Bar> all;
    database_->for_each("SELECT torrent, second_name, publisher, date FROM bars ORDER BY date, torrent",
                        [&](store::Row const& row) {
                            auto& next = all.emplace_back();
                            row.read(next.torrent, next.second_name, next.publisher, next.date);
                        });
    return all;
}

std::vector<PublisherSummary> Keeper::publishers() {
    std::vector<PublisherSummary> all;
    database_->for_each("SELECT publisher, COUNT(item), MAX(is_stopped) FROM ("
                        "SELECT publisher, item, 0 AS is_stopped FROM entries"
                        " UNION ALL SELECT publisher, NULL, 1 FROM stopped_publishers) AS known"
                        " GROUP BY publisher ORDER BY COUNT(item) DESC, publisher",
                        [&](store::Row const& row) {
                            auto& next = all.emplace_back();
                            row.read(next.publisher, next.entries, next.is_stopped);
                        });
    return all;
}

} // namespace quid::catalogue::server
