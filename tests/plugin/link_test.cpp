#include "quid/base/random.hpp"
#include "quid/p2p/plugin/trade_link.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/temp_folder.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>

namespace quid::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("only a useful amount of a wanted lot keeps a link alive") {
    TempFolder const folder;
    boost::asio::io_context context;
    auto const work = make_work_guard(context);
    auto const thread = std::make_shared<p2p::TradingThread>(context, folder / "spool", [](Gravity, auto const&) {});
    must(thread->spools.recover({}));
    std::optional<SpoolId> spool;
    thread->spools.reserve(4 << 20, [&](Instant, Result<SpoolId> const& reserved) { spool = reserved.value(); });
    while (!spool) {
        context.run_one();
    }
    p2p::Wire wire(lt::peer_connection_handle({}));
    p2p::PieceReader reader(*thread, {}, {});
    auto const their_key = p2p::Greeting::from(random_value<AgreementSecret>(), {}).key;
    auto const link = std::make_shared<p2p::TradeLink>(
        *thread, wire, reader, must(p2p::Channel::establish(random_value<AgreementSecret>(), their_key, {})),
        [](std::string const&) {});
    LotId const wanted{OrderId{1}};
    link->receive_lot(wanted, {HashKind::v1, {{PieceIndex{0}, 4 << 20}}}, *spool, {});

    auto const [lot, bytes_a_second, lives] = GENERATE_COPY(table<LotId, std::size_t, bool>(
        {{wanted, 1000, true}, {wanted, 10, false}, {LotId{OrderId{2}}, 10'000, false}}));
    Bytes const chunk(bytes_a_second);
    auto const start = p2p::running_clock();
    for (auto now = start; now < start + 5min; now += 1s) {
        must(link->take(now, {lot, chunk}));
        link->tick(now);
    }
    CHECK(link->is_dropped() != lives);
    CHECK((link->traffic().received > 0) == (lot == wanted));
    thread->workers.stop();
}

} // namespace
} // namespace quid::test
