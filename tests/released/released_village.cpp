#include "released_village.hpp"

#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"

#include <SQLiteCpp/Database.h>

namespace quid::test {
namespace {

std::filesystem::path data_of(std::string const& release) {
    return std::filesystem::path(QUID_SOURCE) / "tests/released" / release;
}

} // namespace

ReleasedVillage::ReleasedVillage(std::string const& release)
    : facts(Json::parse(read_text(data_of(release) / "folders.json"))),
      stopped(std::chrono::seconds(facts.at("stopped").get<std::int64_t>())) {
    output_of({"tar", "-xJf", data_of(release) / "folders.tar.xz", "--no-same-owner", "-C", unpacked_.path()});
    rename(unpacked_ / "bank", bank_dir());
    reroute(facts.at("ports").at("bank"), bank_port());
    auto const nobody = free_port();
    for (auto const& [name, shown] : facts.at("members").items()) {
        rename(unpacked_ / name / "state", member(name).dir());
        rename(unpacked_ / name / "Downloads", member(name).downloads());
        reroute(facts.at("ports").at(name), nobody);
    }
    set_clock(stopped + std::chrono::seconds(30));
}

void ReleasedVillage::let_members_meet() {
    for (auto const& [name, shown] : facts.at("members").items()) {
        reroute(facts.at("ports").at(name), member(name).peer_port());
    }
}

void ReleasedVillage::use_database(std::string const& url) {
    output_of({"psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", unpacked_ / "bank.sql", url});
    for (std::string const store : {"bank.db", "arbiter.db"}) {
        for (auto const* const suffix : {"", "-wal", "-shm"}) {
            remove(bank_dir() / (store + suffix));
        }
    }
    write_text(bank_dir() / "database.url", url);
    database_ = url;
}

void ReleasedVillage::let_time_pass(std::chrono::seconds time, std::vector<std::string> const& names) {
    restart_at(clock() + time, names, [&] {
        auto const time_kept = fmt::format("arbiter_clock SET latest = latest + {}", Duration(time).count());
        auto const served = fmt::format("last_served SET calendar = calendar + {}", Duration(time).count());
        for (auto const& update : {time_kept, served}) {
            if (database_.empty()) {
                SQLite::Database(bank_dir() / "arbiter.db", SQLite::OPEN_READWRITE).exec("UPDATE " + update);
            } else {
                output_of({"psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--command", "UPDATE quid_dispute." + update,
                           database_});
            }
        }
    });
}

void require_kept(Json const& released, Json const& shown) {
    for (auto const& change : Json::diff(released, shown)) {
        if (change.at("op") != "add") {
            FAIL_CHECK(change.dump() << " was " << released.at(Json::json_pointer(change.at("path"))).dump());
        }
    }
    REQUIRE_FALSE(released.empty());
}

} // namespace quid::test
