// The parts that need no daemon.
#include "scenes.hpp"

#include "quid/daemon/node/files/drive.hpp"
#include "quid/daemon/node/files/paths.hpp"
#include "quid/daemon/node/files/verdict.hpp"
#include "quid/daemon/node/torrents/decision.hpp"

#include <atomic>
#include <future>

namespace quid::test {
namespace {

using namespace node;

template <class T>
void for_each_combination(std::vector<bool T::*> const& flags, T value, std::function<void(T const&)> const& check) {
    for (unsigned bits = 0; bits < 1U << flags.size(); ++bits) {
        for (std::size_t flag = 0; flag < flags.size(); ++flag) {
            value.*flags[flag] = (bits >> flag & 1U) != 0;
        }
        INFO("combination " << bits);
        check(value);
    }
}

} // namespace

TEST_CASE("In no situation does libtorrent get files that are unsurveyed, withheld or on the move") {
    using S = Situation;
    std::set<Step> seen;
    for_each_combination<S>(
        {&S::has_metadata, &S::is_attached, &S::has_access, &S::was_refused, &S::is_busy, &S::must_move,
         &S::needs_survey, &S::needs_check, &S::is_kept_from_files, &S::may_move, &S::may_check},
        {}, [&](S const& now) {
            if (now.has_access && (!now.is_attached || !now.has_metadata || now.is_busy)) {
                return;
            }
            auto const step = next_step(now);
            seen.insert(step);
            bool const may_run = !now.must_move && !now.needs_survey && !now.is_kept_from_files;
            bool const touches_files = step == Step::look || step == Step::check || step == Step::move;
            REQUIRE((step != Step::give_access || may_run));
            REQUIRE((!now.has_access || step == (may_run ? Step::none : Step::detach)));
            REQUIRE((!touches_files || (!now.has_access && now.has_metadata)));
            REQUIRE((!now.is_busy || step == Step::none));
            REQUIRE((step != Step::move || (now.must_move && now.may_move)));
            REQUIRE((step != Step::check || (now.may_check && !now.must_move)));
            REQUIRE((step != Step::attach || (!now.is_attached && !now.was_refused)));
        });
    CHECK(seen.size() == 7);
}

TEST_CASE("No evidence lets a torrent write over another program's data, or through a link") {
    using E = Evidence;
    auto const size = GENERATE(50, 100, 150);
    for_each_combination<E>(
        {&E::has_right_data, &E::has_wrong_data, &E::has_gaps, &E::may_have_gaps, &E::has_unproven_data,
         &E::has_spoiled_data, &E::is_all_zeros, &E::has_other_names, &E::is_another_torrents, &E::had_data,
         &E::was_changed, &E::was_being_written},
        {.expected_size = 100, .size = size}, [](E const& file) {
            auto const verdict = judge(file);
            REQUIRE(verdict != Verdict::created);
            REQUIRE((verdict != Verdict::adopted || !file.has_unproven_data || file.was_being_written));
            if (verdict == Verdict::adopted || verdict == Verdict::unproven) {
                REQUIRE_FALSE((file.was_changed && file.has_spoiled_data));
                REQUIRE_FALSE(
                    (file.has_wrong_data || file.has_other_names || file.is_another_torrents || file.size > 100));
                REQUIRE((file.has_right_data || file.is_all_zeros || file.was_being_written));
            }
            REQUIRE((verdict != Verdict::foreign || !file.had_data));
        });
}

TEST_CASE("A torrent undercuts one that sells the same file, unless the user named its price") {
    using p2p::TradeMode;
    p2p::Stance const sells{TradeMode::paid, Price{500}};
    CHECK(undercuts({}, false, sells));
    CHECK(undercuts({TradeMode::priority, Price{900}}, true, sells));
    CHECK(undercuts({TradeMode::paid, Price{499}}, false, sells));
    CHECK(undercuts({}, false, {TradeMode::paid, Price{0}}));
    CHECK_FALSE(undercuts({TradeMode::paid, Price{499}}, true, sells));
    CHECK_FALSE(undercuts(sells, false, sells));
    CHECK_FALSE(undercuts({}, false, {TradeMode::priority, Price{900}}));
}

TEST_CASE("A numbered name keeps its ending, and fits the file system") {
    CHECK(numbered("film.mkv", 1, NameOf::file) == "film (1).mkv");
    CHECK(numbered("code.tar.gz", 2, NameOf::file) == "code (2).tar.gz");
    CHECK(numbered(".profile", 1, NameOf::file) == ".profile (1)");
    CHECK(numbered("Show.S01.1080p", 1, NameOf::folder) == "Show.S01.1080p (1)");
    std::string letters;
    for (int count = 0; count < 125; ++count) {
        letters += "я";
    }
    CHECK(numbered(letters + ".mkv", 1, NameOf::file) == letters.substr(0, 246) + " (1).mkv");
}

TEST_CASE("A drive's job sees all earlier writes, and a queue that hangs holds up no other") {
    constexpr int rounds = 3000;
    std::atomic<int> written = 0;
    std::atomic<int> running = 0;
    std::atomic<int> faults = 0;
    std::promise<void> last_job;
    {
        Drive drive;
        auto const ends = last_job.get_future().share();
        auto const hanging = Drive::make_queue();
        for (int job = 0; job < 100; ++job) {
            drive.run(hanging, JobKind::read, [ends] { ends.wait(); });
        }
        auto const queue = Drive::make_queue();
        for (int round = 0; round < rounds; ++round) {
            drive.run(queue, JobKind::write, [&, round] { faults += written++ != round ? 1 : 0; });
            drive.run(queue, JobKind::read, [&, round] {
                ++running;
                faults += written <= round ? 1 : 0;
                std::this_thread::yield();
                --running;
            });
            if (round % 7 == 0) {
                drive.run(queue, JobKind::alone,
                          [&, round] { faults += running != 0 || written != round + 1 ? 1 : 0; });
            }
        }
        drive.run(queue, JobKind::alone, [&] { last_job.set_value(); });
        ends.wait();
    }
    CHECK(written == rounds);
    CHECK(faults == 0);
}

} // namespace quid::test
