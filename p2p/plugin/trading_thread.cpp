#include "quid/p2p/plugin/trading_thread.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

namespace quid::p2p {

TradingThread::TradingThread(boost::asio::io_context& context, std::filesystem::path const& spool_folder, LogSink log)
    : chronicle(std::move(log)), workers([this](Jobs::Completion completion) { post(std::move(completion)); }),
      flushing([this](Jobs::Completion completion) { post(std::move(completion)); },
               Workers::Threads::one_for_each_job),
      spools(spool_folder, workers), context_(context) {}

void TradingThread::post(Task task) {
    boost::asio::post(context_, [self = shared_from_this(), task = std::move(task)] { self->run(task); });
}

void TradingThread::post_after(Duration delay, Task task) {
    auto const timer = std::make_shared<boost::asio::steady_timer>(context_, delay);
    timer->async_wait([self = shared_from_this(), timer, task = std::move(task)](auto const&) { self->run(task); });
}

void TradingThread::run(Task const& task) {
    try {
        if (!has_stopped) {
            task(running_clock());
        }
    } catch (std::exception const& error) {
        // Letting it through would end libtorrent's thread, and every torrent with it.
        chronicle.tell(wall_clock(), Gravity::warning, fmt::format("A trading task failed: {}.", error.what()));
    }
}

} // namespace quid::p2p
