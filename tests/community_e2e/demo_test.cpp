#include "checks.hpp"

#include <regex>

namespace quid::test {
namespace {

/// The search for the bank's primes has no upper bound.
constexpr Duration demo_patience = std::chrono::minutes(10);

bool any_process_names(std::filesystem::path const& folder) {
    return std::ranges::any_of(std::filesystem::directory_iterator("/proc"), [&](auto const& process) {
        auto const words = read_file(process.path() / "cmdline", mib).value_or(Bytes());
        return as_text(words).find(folder.string()) != std::string::npos;
    });
}

} // namespace

TEST_CASE("The demo sells the user's file, trades on, and leaves nothing behind") {
    TempFolder const scratch;
    TempFolder const home;
    auto const file = write_noise(home / "my holiday.bin", 5 * mib);
    Process demo({"env", "TMPDIR=" + scratch.path().string(), quid_program(), "demo", file, "--live"});
    REQUIRE(
        eventually([&] { return !demo.running() || demo.out().find("Ctrl-C") != std::string::npos; }, demo_patience));
    auto const story = demo.out();
    INFO(story << demo.err());
    REQUIRE(demo.running());
    REQUIRE(std::regex_search(story, std::regex("Buyer +2053 +5 +0 +2048\nSeeder +2048 +0 +5 +2053\n")));
    REQUIRE(std::regex_search(story, std::regex("\n[0-9a-f]{12} +5.0 MiB +5 .*my holiday.bin\n")));
    REQUIRE(demo.err().find("primes found") != std::string::npos);

    std::smatch folder;
    REQUIRE(std::regex_search(story, folder, std::regex("folder is (.*)\n")));
    rpc::Client const buyer(folder.str(1));
    REQUIRE(eventually([&] {
        auto const wallet = must(buyer.call("wallet-get"));
        return wallet.at("spent") > 5 && wallet.at("earned") > 0;
    }));
    REQUIRE(any_process_names(scratch.path()));

    REQUIRE(demo.stop(SIGINT).status == 0);
    REQUIRE(is_empty(scratch.path()));
    REQUIRE_FALSE(any_process_names(scratch.path()));
    REQUIRE(file_size(file) == 5 * mib);
}

TEST_CASE("The demo cleans up when it is interrupted early") {
    TempFolder const scratch;
    Process demo({"env", "TMPDIR=" + scratch.path().string(), quid_program(), "demo"});
    REQUIRE(eventually([&] { return !demo.err().empty(); }));
    auto const outcome = demo.stop(SIGINT);
    REQUIRE(outcome.status == 1);
    REQUIRE(outcome.err.ends_with("the demo was interrupted\n"));
    REQUIRE(is_empty(scratch.path()));
    REQUIRE_FALSE(any_process_names(scratch.path()));

    require_one_line(run({quid_program(), "demo", scratch / "nothing"}), "no file or folder");
}

} // namespace quid::test
