#pragma once

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"
#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

using Catch::Matchers::Contains;

/// Requires exit status 1 (or another) and one line on stderr that names the cause.
void require_one_line(Outcome const& outcome, std::string const& cause, int status = 1);
/// Requires valid UTF-8 with no control character but the line feed.
void require_harmless(std::string const& printed);

struct HandMadeFile {
    std::vector<std::string> path;
    std::string contents;
};

/// A v1 .torrent file with exactly these names, which no real folder needs to allow. `extra` is bencoded keys and
/// values that sort before "info".
[[nodiscard]] std::string hand_made_torrent(std::string const& name, std::vector<HandMadeFile> const& files,
                                            std::string const& extra = "");
/// Adds a small torrent of that name, which nobody seeds. Returns its id.
Json add_unseeded(Daemon const& daemon, std::string const& name, Json arguments = Json::object());
[[nodiscard]] Json inspected(std::string const& source);

/// A TCP connection to a port on loopback.
[[nodiscard]] Descriptor connect_to(std::uint16_t port);
void send_text(Descriptor const& socket, std::string_view text);
/// Up to `size` bytes; fewer only if the other side closes.
[[nodiscard]] std::string receive_text(Descriptor const& socket, std::size_t size = 1 << 16);

} // namespace quid::test
