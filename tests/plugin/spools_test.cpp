#include "quid/p2p/plugin/running_clock.hpp"
#include "quid/p2p/plugin/trading_thread.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/temp_folder.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>

namespace quid::test {

TEST_CASE("a whole lot is in its file, wherever it has gathered") {
    using Place = p2p::SpoolFile::Place;
    TempFolder const folder;
    auto const ciphertext = read_text(write_noise(folder / "noise", 100'000));
    auto const place = GENERATE(Place::memory, Place::file, Place::file_at_rest);
    auto const spool = must(p2p::SpoolFile::create(folder / "1", ciphertext.size(), place));
    std::ranges::copy(as_bytes(ciphertext), spool->bytes().begin());
    spool->set_aside(spool->bytes().subspan(5000, 20'000));
    CHECK((read_text(folder / "1") == ciphertext) == (place != Place::memory));
    must(spool->keep());
    CHECK((as_text(spool->bytes()) == ciphertext));
    CHECK((as_text(must(p2p::SpoolFile::open(folder / "1"))->bytes()) == ciphertext));
}

TEST_CASE("spools count as memory only up to a limit, and get their room back") {
    using Place = p2p::SpoolFile::Place;
    TempFolder const folder;
    boost::asio::io_context context;
    auto const work = make_work_guard(context);
    auto const thread = std::make_shared<p2p::TradingThread>(context, folder / "spool", [](Gravity, auto const&) {});
    must(thread->spools.recover({}));
    constexpr std::int64_t size = 32 << 20;
    auto const reserve = [&] {
        std::optional<SpoolId> spool;
        thread->spools.reserve(size, [&](Instant, Result<SpoolId> const& reserved) { spool = reserved.value(); });
        while (!spool) {
            context.run_one();
        }
        return *spool;
    };
    auto const first = reserve();
    CHECK(thread->spools.find(reserve(), size)->place() == Place::memory);
    CHECK(thread->spools.find(reserve(), size)->place() == Place::file_at_rest);
    thread->spools.release(p2p::running_clock(), first);
    CHECK(thread->spools.find(reserve(), size)->place() == Place::memory);
    thread->workers.stop();
    CHECK_FALSE(exists(folder / "spool/1"));
}

} // namespace quid::test
