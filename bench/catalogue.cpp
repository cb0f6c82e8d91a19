// A new member of a community with a large catalogue, in time on the clock.
#include "quid/daemon/rpc/schema/catalogue.hpp"
#include "quid/daemon/catalogue/copy/copy.hpp"
#include "quid/daemon/services/server_catalogue.hpp"
#include "quid/tests/local_community/community.hpp"

#include <benchmark/benchmark.h>

#include <random>

namespace quid::bench {
namespace {

constexpr int catalogue_entries = 100'000;

/// Words whose frequencies fall as a language's do. The commonest is "the", and many others start so.
class Prose {
public:
    Prose() {
        constexpr std::array syllables{"the", "an",  "con", "re", "in", "ter", "pro", "ma", "sté", "la",  "or",  "de",
                                       "com", "ing", "er",  "ti", "ko", "vu",  "sha", "bi", "nel", "gra", "zon", "fi"};
        std::vector<double> weights{1};
        while (words_.size() < 50'000) {
            auto& word = words_.emplace_back();
            for (auto parts = 2 + dice_() % 3; parts > 0; --parts) {
                word += syllables.at(dice_() % syllables.size());
            }
            weights.push_back(1.0 / static_cast<double>(words_.size()));
        }
        frequency_ = {weights.begin(), weights.end()};
    }

    /// About 600 bytes: a name of 7 words, a description of 10 to 120, and two tags.
    catalogue::Listing listing(int number) {
        auto const id = std::to_string(number);
        return {.torrent = {sha1(as_bytes(id))},
                .v2_hash = sha256(as_bytes(id)),
                .name = fmt::format("{}{}.1080p.mkv", text(4, '.'), 1950 + dice_() % 75),
                .description = text(10 + dice_() % 111, ' '),
                .tags = {number % 2 == 0 ? "movie" : "tv", words_.at(dice_() % 200)},
                .size = 1 + static_cast<std::int64_t>(dice_()) * 4};
    }

    [[nodiscard]] std::string const& word(std::size_t rank) const { return words_.at(rank); }

private:
    std::string text(std::size_t words, char separator) {
        std::string made;
        for (; words > 0; --words) {
            made.append(words_.at(frequency_(dice_))) += separator;
        }
        return made;
    }

    std::mt19937 dice_{1};
    std::vector<std::string> words_{"the"};
    std::discrete_distribution<std::size_t> frequency_;
};

void fill_catalogue(test::LocalCommunity const& community, Prose& prose) {
    services::ServerCatalogue served(
        or_throw(services::ServerFolder::open(community.dir(), services::ServerRole::bank)));
    served.use([&](catalogue::server::Keeper& keeper) {
        keeper.set_daily_entries(catalogue_entries);
        return keeper.at_once([&] {
            for (int number = 0; number < catalogue_entries; ++number) {
                or_throw(keeper.publish(wall_clock(), Pseudonym(), prose.listing(number)));
            }
            return 0;
        });
    });
}

/// The slowest of five calls through the control API, for a page of 100 entries.
double search_milliseconds(rpc::Client const& daemon, api::SearchCatalogue const& search) {
    std::chrono::duration<double> slowest{};
    for (int round = 0; round < 5; ++round) {
        auto const start = std::chrono::steady_clock::now();
        if (or_throw(daemon.call(search)).entries.empty()) {
            throw std::runtime_error("nothing was found for " + search.words);
        }
        slowest = std::max<std::chrono::duration<double>>(slowest, std::chrono::steady_clock::now() - start);
    }
    return slowest.count() * 1000;
}

/// The time is from `quid join` to the end of a `quid search` of the whole catalogue.
void join_and_search(benchmark::State& state) {
    test::LocalCommunity community;
    Prose prose;
    fill_catalogue(community, prose);
    for ([[maybe_unused]] auto const round : state) {
        test::MemberDaemon member;
        auto const invite = community.invite(3072);
        auto const start = std::chrono::steady_clock::now();
        member.quid({"join", invite});
        member.quid({"search", "the", "--limit", "1"});
        state.SetIterationTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());

        rpc::Client const daemon(member.dir());
        if (or_throw(daemon.call(api::SearchCatalogue())).total != catalogue_entries) {
            throw std::runtime_error("the member lacks entries");
        }
        auto const measure = [&](std::string const& name, api::SearchCatalogue const& search) {
            state.counters[name + "_ms"] = search_milliseconds(daemon, search);
        };
        measure("rare_word", {.words = prose.word(5000)});
        measure("four_common_words", {.words = fmt::format("the {} {} 1080p", prose.word(1), prose.word(2))});
        measure("word_and_tag", {.words = "the", .tags = {"movie"}});
        for (auto const& [order, name] : names_of(api::CatalogueOrder())) {
            measure(fmt::format("commonest_word_{}", name), {.words = "the", .order = order});
            measure(fmt::format("no_word_{}", name), {.order = order});
        }
        state.counters["copy_MB"] = static_cast<double>(file_size(member.dir() / catalogue::copy_file)) / 1e6;
    }
}

BENCHMARK(join_and_search)
    ->Name("catalogue/join_and_search/100000")
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kSecond);

} // namespace
} // namespace quid::bench
