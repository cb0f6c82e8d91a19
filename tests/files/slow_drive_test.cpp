#include "scenes.hpp"

#include "quid/base/files.hpp"
#include "quid/p2p/plugin/workers.hpp"

#include <future>

namespace quid::test {

TEST_CASE("While one drive hangs, requests are answered and torrents on other drives go on") {
    Pair pair;
    auto& user = pair.user;
    auto const plan = user / "stall";
    auto const slow = user / "slow drive";
    user.stop();
    user.start(with_faults("QUID_STALL", plan));
    user.quid({"settings", "download-dir", slow});
    for (int id = 1; id <= 4; ++id) {
        pair.fetch(pair.offer({{std::to_string(id), noise(id, 40 * piece)}}), {id == 1 ? "--paused" : "--wait"});
    }

    or_throw(write_file(plan, as_bytes(slow.native()), Readers::owner));
    user.quid({"resume", "1"});
    user.quid({"recheck", "2"});
    auto const in_background = [&](CommandLine command) {
        command.insert(command.begin(), quid_program());
        command.insert(command.end(), {"--dir", user.dir()});
        return std::make_unique<Process>(command);
    };
    std::array const waiting{in_background({"move", "3", user / "elsewhere"}), in_background({"remove", "4", "--data"}),
                             in_background({"add", pair.offer({{"late", "late"}}), "--peer", pair.seeder.peer()})};
    REQUIRE(eventually([&] { return exists(user / "stall.fired") && user.torrent_count() == 3; }));

    pair.fetch(pair.offer({{"quick", noise(9, 400 * piece)}}), {"--save", user / "quick drive", "--wait"});
    user.quid({"move", "quick", user / "quick drive/moved"});
    CHECK(read_text(user / "quick drive/moved/quick") == noise(9, 400 * piece));
    user.quid({"pause", "1"});
    user.quid({"resume", "1"});
    user.quid({"settings"});
    CHECK_THAT(user.quid({"show", "2"}), Contains("checking"));
    CHECK(user.quid_json({"list"}).size() == 4);
    CHECK(user.field(1, "percentDone") < 1);
    CHECK(std::ranges::all_of(waiting, [](auto const& command) { return command->running(); }));

    remove(plan);
    for (auto const& command : waiting) {
        CHECK(command->wait().status == 0);
    }
    for (int const id : {1, 2, 3, 6}) {
        pair.await_seeding(id);
    }
    CHECK(files_in(slow) == std::vector<std::string>{"1", "2", "late"});
    CHECK(read_text(slow / "1") == noise(1, 40 * piece));
}

TEST_CASE("A flush of paid pieces that hangs holds up no other torrent's") {
    std::promise<void> second_has_run;
    auto const done = second_has_run.get_future().share();
    p2p::Workers flushing([](Jobs::Completion const&) {}, p2p::Workers::Threads::one_for_each_job);
    flushing.submit(Lane::store, [&] {
        std::ignore = done.wait_for(patience);
        return Jobs::Completion();
    });
    flushing.submit(Lane::store, [&] {
        second_has_run.set_value();
        return Jobs::Completion();
    });
    CHECK(done.wait_for(patience / 2) == std::future_status::ready);
}

} // namespace quid::test
