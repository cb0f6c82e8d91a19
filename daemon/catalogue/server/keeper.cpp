// The part of Keeper that opens the store, keeps it tidy, and holds the operator's settings.
#include "quid/daemon/catalogue/server/keeper.hpp"

#include "quid/cashlib/community/pass.hpp"
#include "quid/daemon/catalogue/plain_text.hpp"
#include "quid/daemon/catalogue/server/schema.hpp"

namespace quid::catalogue::server {
namespace {

Result<> set_line(std::string& line, std::optional<std::string> const& typed, std::string_view what,
                  std::size_t longest) {
    if (typed) {
        line = tidy_text(*typed);
    }
    return line.empty() ? Result<>() : check_line(what, line, longest);
}

} // namespace

Result<> Description::apply_to(Profile& profile) const {
    QUID_CHECK(set_line(profile.name, name, "the community's name", longest_community_name));
    return set_line(profile.contact, contact, "the contact", longest_contact);
}

Result<std::unique_ptr<Keeper>> Keeper::open(store::Place const& place, std::optional<Profile> const& first) {
    QUID_TRY(database,
             store::Database::open(place, schema, first ? store::IfMissing::create : store::IfMissing::refuse));
    std::unique_ptr<Keeper> keeper(new Keeper(std::move(database)));
    auto const is_set_up = [&] { return keeper->number("SELECT COUNT(*) FROM settings") > 0; };
    if (is_set_up()) {
        return keeper;
    }
    if (!first) {
        return fail_ourselves("the catalogue's store is empty: {}", schema.way_out);
    }
    keeper->database_->transact([&] {
        // Another process may have been quicker.
        if (!is_set_up()) {
            keeper->database_->execute(
                "INSERT INTO settings (profile, daily_entries, last_notice, trial_writes) VALUES (?, ?, 0, 0)", *first,
                usual_daily_entries);
        }
    });
    return keeper;
}

void Keeper::tidy(Instant now) {
    auto const expired = [&] {
        return database_->list<std::uint64_t>("SELECT item FROM wishes WHERE date <= ?", now - wish_lifetime);
    };
    auto const today = community::day_at(now);
    if (!expired().empty() || number("SELECT COUNT(*) FROM quotas WHERE day < ?", today) > 0) {
        database_->transact([&] {
            for (auto const item : expired()) {
                feed_.erase(item);
            }
            database_->execute("DELETE FROM wishes WHERE date <= ?", now - wish_lifetime);
            database_->execute("DELETE FROM quotas WHERE day < ?", today);
        });
    }
    database_->forget_earlier_states();
}

void Keeper::try_writing() {
    database_->transact([&] { database_->execute("UPDATE settings SET trial_writes = trial_writes + 1"); });
}

Totals Keeper::totals() {
    return {number("SELECT COUNT(item) FROM entries"), number("SELECT COUNT(*) FROM submissions"),
            number("SELECT COUNT(*) FROM reports"), number("SELECT COUNT(*) FROM wishes"),
            static_cast<std::int64_t>(feed_.length())};
}

Profile Keeper::profile() {
    return database_->find<Profile>("SELECT profile FROM settings").value();
}

Result<> Keeper::change_profile(std::function<Result<>(Profile&)> const& change) {
    return at_once([&]() -> Result<> {
        auto changed = profile();
        QUID_CHECK(change(changed));
        database_->execute("UPDATE settings SET profile = ?", changed);
        has_erased_ = true;
        return {};
    });
}

Result<std::uint32_t> Keeper::post_notice(Instant now, std::string_view typed) {
    Notice notice{.date = now, .text = tidy_text(typed)};
    if (notice.text.empty()) {
        return fail("the notice is empty");
    }
    QUID_CHECK(check_lines("the notice", notice.text, longest_notice));
    QUID_CHECK(change_profile([&](Profile& changed) -> Result<> {
        if (changed.notices.size() == max_notices) {
            return fail("a community can have {} notices: remove one with `quid bank notice --remove N`", max_notices);
        }
        database_->execute("UPDATE settings SET last_notice = last_notice + 1");
        notice.number = static_cast<std::uint32_t>(number("SELECT last_notice FROM settings"));
        changed.notices.push_back(notice);
        return {};
    }));
    return notice.number;
}

Result<> Keeper::remove_notice(std::uint32_t number) {
    return change_profile([&](Profile& changed) -> Result<> {
        if (std::erase_if(changed.notices, [&](Notice const& notice) { return notice.number == number; }) == 0) {
            return fail("there is no notice {}: `quid bank notice` lists them", number);
        }
        return {};
    });
}

std::int64_t Keeper::daily_entries() {
    return number("SELECT daily_entries FROM settings");
}

void Keeper::set_daily_entries(std::int64_t entries) {
    database_->transact([&] { database_->execute("UPDATE settings SET daily_entries = ?", entries); });
}

} // namespace quid::catalogue::server
