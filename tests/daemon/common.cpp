#include "common.hpp"

#include "quid/base/hash.hpp"

#include <netinet/in.h>

namespace quid::test {
namespace {

std::string bencoded_text(std::string_view text) {
    return fmt::format("{}:{}", text.size(), text);
}

} // namespace

void require_one_line(Outcome const& outcome, std::string const& cause, int status) {
    INFO(outcome.err);
    REQUIRE(outcome.status == status);
    REQUIRE(std::ranges::count(outcome.err, '\n') == 1);
    REQUIRE_THAT(outcome.err, Contains(cause));
}

void require_harmless(std::string const& printed) {
    REQUIRE_FALSE(printed.empty());
    REQUIRE(std::ranges::none_of(as_bytes(printed),
                                 [](auto byte) { return (byte < ' ' && byte != '\n') || byte == 0x7f; }));
    REQUIRE_THAT(printed, !Contains("\u009b") && !Contains("\xe2\x80" + std::string("\xae")));
    REQUIRE_NOTHROW(Json(printed).dump());
}

std::string hand_made_torrent(std::string const& name, std::vector<HandMadeFile> const& files,
                              std::string const& extra) {
    constexpr std::size_t piece_size = 16384;
    std::string list;
    std::string data;
    for (auto const& [path, contents] : files) {
        list += fmt::format("d6:lengthi{}e4:pathl", contents.size());
        std::ranges::for_each(path, [&](auto const& part) { list += bencoded_text(part); });
        list += "ee";
        data += contents;
    }
    std::string hashes;
    for (std::size_t at = 0; at < data.size(); at += piece_size) {
        hashes += as_text(sha1(as_bytes(data.substr(at, piece_size))));
    }
    return fmt::format("d{}4:infod5:filesl{}e4:name{}12:piece lengthi{}e6:pieces{}ee", extra, list, bencoded_text(name),
                       piece_size, bencoded_text(hashes));
}

Json add_unseeded(Daemon const& daemon, std::string const& name, Json arguments) {
    arguments["metainfo"] = to_base64(as_bytes(hand_made_torrent(name, {{{"one"}, "1"}, {{"two"}, "22"}})));
    return daemon.call("torrent-add", arguments).at("torrent-added").at("id");
}

Json inspected(std::string const& source) {
    return Json::parse(output_of({quid_program(), "inspect", source, "--json"}));
}

Descriptor connect_to(std::uint16_t port) {
    Descriptor connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    timeval const limit{.tv_sec = patience / std::chrono::seconds(1)};
    setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    sockaddr_in const address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    bool const connected = connect(connection.get(), reinterpret_cast<sockaddr const*>(&address), sizeof address) == 0;
    return connected ? std::move(connection) : Descriptor();
}

void send_text(Descriptor const& socket, std::string_view text) {
    REQUIRE(send(socket.get(), text.data(), text.size(), MSG_NOSIGNAL) == std::ssize(text));
}

std::string receive_text(Descriptor const& socket, std::size_t size) {
    std::string text(size, '\0');
    auto const count = recv(socket.get(), text.data(), size, MSG_WAITALL);
    REQUIRE((count >= 0 || errno == ECONNRESET));
    text.resize(std::max<ssize_t>(count, 0));
    return text;
}

} // namespace quid::test
