#pragma once

#include "quid/daemon/http/client.hpp"
#include "quid/daemon/node/scrapes/agenda.hpp"
#include "quid/daemon/node/scrapes/messages.hpp"
#include "quid/daemon/tracker/swarm.hpp"

#include <future>
#include <list>
#include <thread>

namespace quid::node {

class Library;
struct Torrent;

/// Scrapes the torrents' trackers, on a thread of its own, and writes the answers into the library's ScrapeBook.
/// libtorrent scrapes by UDP. By HTTP it would make a request for each torrent, address and hash.
class Scraper {
public:
    explicit Scraper(Library& library);
    ~Scraper();

private:
    using Clock = std::chrono::steady_clock;

    struct Outcome {
        Result<ScrapeAnswer> answer;
        bool timed_out = false;
    };
    struct Request {
        ScrapeAgenda::Batch batch;
        /// In the order of the batch.
        std::vector<std::string> hashes;
        std::future<Outcome> outcome;
    };

    void run(std::stop_token const& stop);
    [[nodiscard]] Outcome ask(std::string const& url, std::vector<std::string> const& hashes);

    // These run under the library's lock.
    void look_at_some_torrents();
    void look_at(Torrent& torrent);
    void start(ScrapeAgenda::Batch const& batch);
    void take_in(Request& request);

    Library& library_;
    http::Client web_;
    ScrapeAgenda agenda_;
    std::list<Request> requests_;
    /// The place in the queue of the next torrent to look at.
    std::size_t place_ = 0;
    /// What the community's tracker had counted at the last look.
    std::map<std::int64_t, std::optional<tracker::Headcount>> headcounts_;
    std::jthread thread_;
};

} // namespace quid::node
