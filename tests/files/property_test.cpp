// A user does random things to a real daemon and to its folders, whose torrents have clashing names.
#include "scenes.hpp"

#include "quid/base/files.hpp"

#include <fmt/format.h>

#include <random>

namespace quid::test {
namespace {

struct Ware {
    /// In the torrent's order.
    std::map<std::string, std::string> files;
    CommandLine options;

    Path torrent;
    Json hash;
    /// Deleting a torrent with its data is the user's say that it may be bought again.
    std::int64_t times_allowed = 1;
};

class Household {
public:
    explicit Household(unsigned seed) : random_(seed) {
        auto const film = noise(1, 9 * piece + 5);
        auto const song = noise(2, 3 * piece + 700);
        wares_ = {{{{"film.mkv", film}}, {"--free"}},
                  {{{"film.mkv", film}}, {"--free", "--v2"}},
                  {{{"film.mkv", noise(3, film.size())}}, {"--hybrid"}},
                  {{{"album/1", song}, {"album/2", noise(4, 200)}, {"album/disc/3", noise(5, 5 * piece)}}, {"--free"}},
                  {{{"album/1", song}, {"album/2", noise(6, 200)}, {"album/disc", noise(7, 2 * piece)}},
                   {"--free", "--hybrid"}},
                  {{{"album/1", noise(8, song.size())}, {"album/disc/3", noise(9, 4 * piece + 9)}}, {"--v1"}}};
        int id = 0;
        for (auto& ware : wares_) {
            auto const folder = seller_ / std::to_string(++id);
            for (auto const& [path, contents] : ware.files) {
                write_text(folder / path, contents);
            }
            ware.options.insert(ware.options.end(), {"--piece-size", "16K"});
            ware.torrent = seller_.create(folder / *Path(ware.files.begin()->first).begin(), ware.options);
            ware.hash = seller_.field(id, "hashString");
        }
    }

    void act() {
        auto& ware = pick(wares_);
        auto const present = user_.call("torrent-get", {{"fields", {"id"}}})["torrents"];
        auto const id = present.empty() ? Json() : present[below(present.size())]["id"];
        auto const torrent = id.dump();
        auto const action = below(20);
        if (action < 5 || present.empty()) {
            command({"add", ware.torrent, "--save", any_folder(), "--peer", seller_.peer()});
        } else if (action < 8) {
            command({"move", below(3) == 0 ? "all" : torrent, any_folder()});
        } else if (action == 8) {
            command({"move", torrent, any_folder(), "--already-there"});
        } else if (action == 9) {
            command({"rename", torrent, pick(names_)});
        } else if (action == 10) {
            command({"remove", torrent});
        } else if (action == 11) {
            auto& removed = *std::ranges::find(wares_, user_.field(id, "hashString"), &Ware::hash);
            removed.times_allowed += command({"remove", torrent, "--data"}) ? 1 : 0;
        } else if (action == 12) {
            command({"recheck", torrent});
        } else if (action == 13) {
            command({"keep-both", "all"});
        } else if (action == 14) {
            auto const signal = below(3) == 0 ? SIGTERM : SIGKILL;
            story_ += fmt::format("restart by signal {}\n", signal);
            user_.restart(signal);
        } else if (action < 18) {
            plant(ware);
        } else {
            meddle();
        }
    }

    void check_foreign_files() const {
        for (auto const& [path, contents] : foreign_) {
            INFO(story_ << path);
            REQUIRE(exists(path));
            REQUIRE((read_text(path) == contents));
        }
    }

    void check_shown_data() {
        user_.call("torrent-start"); // has each look at its files
        std::string fault;
        bool const is_true = eventually([&] { return (fault = false_claim()).empty(); });
        INFO(story_ << fault);
        REQUIRE(is_true);
    }

    /// With every wait answered, each free torrent must come to its end.
    void check_ending() {
        INFO(story_);
        for (auto const& ware : wares_) {
            command({"add", ware.torrent, "--save", any_folder(), "--peer", seller_.peer()});
        }
        Json listed;
        bool const has_ended = eventually([&] {
            listed = user_.call("torrent-get", {{"fields", {"id", "state", "waitReason", "waitMessage"}}})["torrents"];
            return std::ranges::count_if(listed, [&](Json const& torrent) {
                       auto const reason = torrent["waitReason"].get<std::string>();
                       if (reason == "file-conflict" || reason == "data-missing") {
                           command({reason == "file-conflict" ? "keep-both" : "recheck", torrent["id"].dump()});
                       }
                       return torrent["state"] != "seeding" && reason != "paid-before" && reason != "pieces-in-dispute";
                   }) == 0;
        });
        INFO(listed.dump(1));
        REQUIRE(has_ended);
        check_shown_data();
        check_foreign_files();
        std::int64_t all_sold = 0;
        for (auto const& ware : wares_) {
            auto const sold = seller_.field(ware.hash, "soldBytes").get<std::int64_t>();
            CHECK(sold <= ware.times_allowed * seller_.field(ware.hash, "totalSize").get<std::int64_t>());
            all_sold += sold;
        }
        CHECK(all_sold > 0);
        user_.quid({"remove", "all", "--data"});
        check_foreign_files();
    }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }
    template <class T>
    T& pick(std::vector<T>& items) {
        return items[below(items.size())];
    }
    Path any_folder() { return user_ / "data" / std::string(1, static_cast<char>('a' + below(3))); }

    /// A refusal is as good an outcome as any.
    bool command(CommandLine const& arguments) {
        auto const outcome = user_.try_quid(arguments);
        story_ += fmt::format("{}: {}\n", fmt::join(arguments, " "), outcome.err);
        INFO(story_);
        REQUIRE(outcome.status <= 1);
        REQUIRE(user_.process().running());
        return outcome.status == 0;
    }

    /// Puts a file of the user's own, or a link to one, where a torrent would have its file.
    void plant(Ware const& ware) {
        auto const& [name, right] =
            *std::next(ware.files.begin(), static_cast<std::ptrdiff_t>(below(ware.files.size())));
        auto const path = any_folder() / name;
        auto const other = noise(100 + ++planted_, right.size());
        auto const half = right.size() / 2;
        std::vector kinds{other, other.substr(0, half), right.substr(0, half) + other.substr(half), right + "more"};
        auto const contents = pick(kinds);
        auto const original = write_text(user_ / "own" / std::to_string(planted_), contents);
        auto const way = below(3);
        std::error_code taken;
        create_directories(path.parent_path(), taken);
        way == 0 ? create_symlink(original, path, taken) : create_hard_link(original, path, taken);
        story_ +=
            fmt::format("plant {} of {} bytes in way {}: {}\n", path.string(), contents.size(), way, taken.message());
        if (way == 1) {
            remove(original);
        } else {
            foreign_[original] = contents;
        }
        if (!taken) {
            foreign_[path] = contents;
        }
    }

    /// Takes away or replaces a file that a torrent wrote.
    void meddle() {
        std::vector<Path> written;
        std::error_code absent;
        for (auto const& entry : std::filesystem::recursive_directory_iterator(user_ / "data", absent)) {
            if (entry.is_regular_file(absent) && !foreign_.contains(entry.path())) {
                written.push_back(entry.path());
            }
        }
        std::ranges::sort(written);
        auto const choice = random_();
        bool const replaces = below(2) == 0;
        if (written.empty()) {
            return;
        }
        auto const& path = written[choice % written.size()];
        story_ += fmt::format("{} {}\n", replaces ? "replace" : "delete", path.string());
        if (replaces) {
            foreign_[path] = noise(100 + ++planted_, file_size(path));
            rename(write_text(user_ / "new", foreign_[path]), path);
        } else {
            remove(path);
        }
    }

    /// A file that a torrent shows as whole, and that is not.
    [[nodiscard]] std::string false_claim() const {
        auto const listed =
            user_.call("torrent-get", {{"fields", {"hashString", "downloadDir", "files", "percentDone"}}});
        for (auto const& torrent : listed["torrents"]) {
            auto right = std::ranges::find(wares_, torrent["hashString"], &Ware::hash)->files.begin();
            for (auto const& file : torrent["files"]) {
                auto const path = Path(torrent["downloadDir"].get<std::string>()) / file["name"].get<std::string>();
                auto const& contents = right++->second;
                auto const present = read_file(path, 1 << 20);
                if ((torrent["percentDone"] == 1 || file["bytesCompleted"] == file["length"]) &&
                    (!present || !as_text(*present).starts_with(contents))) {
                    return path.string() + " in " + torrent.dump();
                }
            }
        }
        return {};
    }

    std::mt19937 random_;
    LocalCommunity bank_;
    MemberDaemon& seller_ = bank_.add_member(0);
    MemberDaemon& user_ = bank_.add_member(1000);
    std::vector<Ware> wares_;
    std::vector<std::string> names_{"film.mkv", "album", "other"};
    std::map<Path, std::string> foreign_;
    int planted_ = 0;
    std::string story_;
};

} // namespace

TEST_CASE("Whatever the user does, no foreign byte changes, no torrent shows data that it lacks, and nothing is bought "
          "twice") {
    // Other seeds are a matter of --rng-seed.
    auto const seed = Catch::rngSeed() + GENERATE(1U, 2U, 3U);
    INFO("seed " << seed);
    Household household(seed);
    for (int step = 1; step <= 80; ++step) {
        household.act();
        household.check_foreign_files();
        if (step % 8 == 0) {
            household.check_shown_data();
        }
    }
    household.check_ending();
}

} // namespace quid::test
