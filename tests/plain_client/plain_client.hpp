#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

namespace quid::test {

/// libtorrent without Quid, on one torrent. It has the default settings, but speaks only TCP and only on loopback.
class PlainClient {
public:
    /// Returns once the files in `folder` are checked. `upload_limit` is in bytes a second, and 0 for none.
    PlainClient(std::filesystem::path const& torrent, std::filesystem::path const& folder, int upload_limit = 0);
    struct Link {
        std::string text;
    };
    /// It starts with nothing but the magnet link.
    PlainClient(Link const& link, std::filesystem::path const& folder);
    ~PlainClient();

    void connect(std::uint16_t loopback_port);
    [[nodiscard]] std::uint16_t port() const;
    [[nodiscard]] int pieces() const;
    [[nodiscard]] bool is_complete() const;
    [[nodiscard]] std::int64_t payload_received() const;
    /// A connected peer has said that it has every piece.
    [[nodiscard]] bool sees_a_seed() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace quid::test
