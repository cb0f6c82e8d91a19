#pragma once

#include "quid/daemon/http/body_source.hpp"
#include "quid/daemon/http/byte_range.hpp"

#include <optional>

namespace quid::node {

/// One request's part of a file, on its way from the drive to the server. It holds one chunk at most. Any thread may
/// use it.
class Stream final : public http::BodySource {
public:
    /// `file` is libtorrent's index. `on_news` runs when there is room for a chunk, and when the stream goes.
    Stream(std::int64_t torrent, int file, http::ByteRange const& range, std::function<void()> on_news)
        : torrent_(torrent), file_(file), range_(range), on_news_(std::move(on_news)), position_(range.begin) {}
    ~Stream() override { on_news_(); }

    [[nodiscard]] std::int64_t size() const override { return range_.end - range_.begin; }
    [[nodiscard]] Part next() override;

    [[nodiscard]] std::int64_t torrent() const { return torrent_; }
    [[nodiscard]] int file() const { return file_; }
    [[nodiscard]] http::ByteRange const& range() const { return range_; }
    /// In the file, of the first byte that has not been read.
    [[nodiscard]] std::int64_t position() const;
    [[nodiscard]] bool wants_a_chunk() const;

    void begin_reading();
    /// An empty chunk is asked for again.
    void end_reading(std::string chunk);
    /// The rest cannot come.
    void fail();

private:
    void ring(std::unique_lock<std::mutex> lock);

    std::int64_t torrent_;
    int file_;
    http::ByteRange range_;
    std::function<void()> on_news_;

    mutable std::mutex mutex_;
    std::int64_t position_;
    std::string chunk_;
    std::shared_ptr<http::Bell> bell_;
    bool is_being_read_ = false;
    bool has_failed_ = false;
};

} // namespace quid::node
