#pragma once

#include "quid/daemon/node/playing/haste.hpp"
#include "quid/daemon/node/playing/outlook.hpp"
#include "quid/daemon/node/playing/stream.hpp"
#include "quid/daemon/node/torrents/library.hpp"

namespace quid::node {

/// Feeds all streams, on a thread of its own: it reads what is there, and hurries what is not. It never waits for a
/// drive.
class StreamSupply {
public:
    explicit StreamSupply(Library& library);

    /// The stream lasts for as long as the caller keeps it.
    [[nodiscard]] std::shared_ptr<Stream> open(std::int64_t torrent, int file, http::ByteRange const& range);

private:
    /// Streams outlive the supply, and so does this.
    struct Doorbell {
        std::mutex mutex;
        std::condition_variable_any rung;
        bool has_news = false;
        std::vector<std::weak_ptr<Stream>> streams;
    };
    using Streams = std::vector<std::shared_ptr<Stream>>;
    struct Played {
        Haste haste;
        /// The last file and place of each stream. A player closes one request just before it makes the next.
        std::vector<std::pair<int, ReadingPlace>> places;
        std::chrono::steady_clock::time_point last_read;
    };

    void run(std::stop_token const& stop);
    /// Returns whether only time will tell if more can be done.
    bool serve(Streams const& streams);
    bool serve(Torrent& torrent, Played& played, Streams const& streams);

    Library& library_;
    std::shared_ptr<Doorbell> doorbell_ = std::make_shared<Doorbell>();
    std::map<std::int64_t, Played> played_;
    std::jthread thread_;
};

} // namespace quid::node
