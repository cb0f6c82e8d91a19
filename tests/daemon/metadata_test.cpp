// A magnet link's metadata, from and to peers on real sockets.
#include "common.hpp"

#include "quid/base/hash.hpp"
#include "quid/tests/plain_client/plain_client.hpp"

#include <libtorrent/bdecode.hpp>

#include <set>

namespace quid::test {
namespace {

constexpr std::size_t bep9_part = 16 << 10;

/// The info dictionary of a torrent whose files have one byte each.
std::string metadata_of_many(int count, std::function<std::vector<std::string>(int)> const& path_of) {
    std::vector<HandMadeFile> files;
    files.reserve(count);
    for (int number = 0; number < count; ++number) {
        files.push_back({path_of(number), "x"});
    }
    auto const torrent = hand_made_torrent("many", files);
    return torrent.substr(7, torrent.size() - 8);
}

/// It has six parts.
std::string usual_metadata() {
    return metadata_of_many(3000, [](int number) { return std::vector{fmt::format("f{:05}", number)}; });
}

/// A daemon with nothing but the link.
struct LinkedDaemon : Daemon {
    explicit LinkedDaemon(std::string const& metadata) : hash(as_text(sha1(as_bytes(metadata)))) {
        quid({"add", link()});
        await(1, "waitReason", "no-peers");
    }
    [[nodiscard]] std::string link() const { return "magnet:?xt=urn:btih:" + to_hex(as_bytes(hash)); }
    [[nodiscard]] bool has_metadata() const { return field(1, "metadataPercentComplete") == 1; }

    std::string hash;
};

/// Speaks BEP 9, a message at a time.
class ScriptedPeer {
public:
    enum Kind { request, data, reject };
    struct Message {
        std::int64_t kind = 0;
        std::int64_t part = 0;
        std::string bytes;
    };

    ScriptedPeer(LinkedDaemon const& daemon, std::size_t size) : socket_(connect_to(daemon.peer_port())), size_(size) {
        static int peers = 0;
        auto const extensions = std::string(5, '\0') + '\x10' + std::string(2, '\0');
        send_text(socket_, fmt::format("\023BitTorrent protocol{}{}{:020}", extensions, daemon.hash, ++peers));
        REQUIRE(receive_text(socket_, 68).size() == 68);
        auto const handshake = next_extended(0).value();
        auto const root = lt::bdecode(handshake);
        daemon_id_ = static_cast<char>(root.dict_find_dict("m").dict_find_int_value("ut_metadata", 0));
        daemon_pex_id_ = static_cast<char>(root.dict_find_dict("m").dict_find_int_value("ut_pex", 0));
        send_extended(0, fmt::format("d1:md11:ut_metadatai{}e6:ut_pexi8ee13:metadata_sizei{}ee", int{our_id}, size));
    }

    [[nodiscard]] bool is_offered_metadata() const { return daemon_id_ != 0; }

    void send(std::string const& body) const { send_extended(daemon_id_, body); }
    void send(Kind kind, std::int64_t part, std::string const& bytes = "") const {
        send(fmt::format("d8:msg_typei{}e5:piecei{}e10:total_sizei{}ee{}", int{kind}, part, size_, bytes));
    }

    /// By peer exchange.
    void tell_of(std::uint16_t loopback_port) const {
        std::string const address{
            127, 0, 0, 1, static_cast<char>(loopback_port >> 8), static_cast<char>(loopback_port)};
        send_extended(daemon_pex_id_, "d5:added6:" + address + "7:added.f1:" + '\0' + 'e');
    }

    /// Nothing if the daemon hangs up.
    [[nodiscard]] std::optional<Message> next() const {
        auto const body = next_extended(our_id);
        if (!body) {
            return std::nullopt;
        }
        auto const head = lt::bdecode(*body);
        return Message{head.dict_find_int_value("msg_type"), head.dict_find_int_value("piece"),
                       body->substr(head.data_section().size())};
    }

    /// The daemon has then also taken in all that was sent before.
    Message ask(std::int64_t part) {
        send(request, part);
        auto message = next().value();
        for (; message.kind == request; message = next().value()) {
            asked_.push_back(message.part);
        }
        return message;
    }

    /// Answers the requests that have come by now.
    void answer(std::string const& metadata) {
        ask(0);
        for (auto const part : std::exchange(asked_, {})) {
            send(data, part, metadata.substr(part * bep9_part, bep9_part));
        }
    }

    /// Answers until it has sent each part.
    void send_all(std::string const& metadata) const {
        for (std::set<std::int64_t> sent; sent.size() * bep9_part < metadata.size();) {
            auto const part = next().value().part;
            send(data, part, metadata.substr(part * bep9_part, bep9_part));
            sent.insert(part);
        }
    }

private:
    static constexpr char extended = 20;
    static constexpr char our_id = 7;

    void send_extended(char id, std::string const& body) const {
        Writer length;
        length.write(static_cast<std::uint32_t>(body.size() + 2));
        send_text(socket_, std::string(as_text(std::move(length).take())) + extended + id + body);
    }

    [[nodiscard]] std::optional<std::string> next_extended(char id) const {
        for (auto head = receive_text(socket_, 4); head.size() == 4; head = receive_text(socket_, 4)) {
            std::size_t length = 0;
            for (auto const byte : as_bytes(head)) {
                length = length * 256 + byte;
            }
            if (auto const body = length > 0 ? receive_text(socket_, length) : "";
                body.starts_with(std::string{extended, id})) {
                return body.substr(2);
            }
        }
        return std::nullopt;
    }

    Descriptor socket_;
    std::size_t size_;
    char daemon_id_ = 0;
    char daemon_pex_id_ = 0;
    std::vector<std::int64_t> asked_;
};

} // namespace

TEST_CASE("Metadata that is past a limit, or no torrent, is refused with the reason") {
    auto const own_folder = [](int number) { return std::vector{std::to_string(number), std::string("a")}; };
    auto const one_name = [](int) { return std::vector{std::string("a")}; };
    std::map<std::string, std::function<std::string()>> const makers{
        {"31623 files in 31623 folders", [&] { return metadata_of_many(32'000, own_folder); }},
        {"too many of its files have one name", [&] { return metadata_of_many(2001, one_name); }},
        {"not a valid torrent", [] { return "d4:name1:ae"; }},
        {"is not a valid", [] { return usual_metadata() + "1:xi1e"; }}};
    auto const& [reason, make] = *std::next(makers.begin(), GENERATE(range(0, 4)));
    auto const metadata = make();
    LinkedDaemon const daemon(metadata);
    ScriptedPeer const peer(daemon, metadata.size());
    ScriptedPeer const onlooker(daemon, 0);
    Process waiting({quid_program(), "add", daemon.link(), "--wait", "--dir", daemon.dir()});
    REQUIRE(eventually([&] { return !waiting.out().empty(); }));
    peer.send_all(metadata);

    daemon.await(1, "waitReason", "refused");
    CHECK_THAT(daemon.field(1, "errorString"), Contains(reason));
    CHECK_THAT(daemon.quid({"list"}), Contains(reason));
    CHECK_FALSE(daemon.has_metadata());
    auto const outcome = waiting.wait();
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains(reason));
    CHECK(onlooker.next());
    CHECK_FALSE(onlooker.next());
}

TEST_CASE("A peer that lies about metadata does not stop an honest one") {
    std::string const lie =
        GENERATE("wrong parts", "a part cut short", "smaller", "larger", "huge", "silence", "refusal", "stray parts");
    INFO(lie);
    auto const metadata = usual_metadata();
    auto const size = lie == "smaller" ? 100 : lie == "larger" ? 30 << 20 : lie == "huge" ? 1LL << 40 : metadata.size();
    LinkedDaemon const daemon(metadata);
    ScriptedPeer liar(daemon, size);
    if (lie == "wrong parts" || lie == "smaller" || lie == "larger") {
        liar.answer(std::string(std::min<std::size_t>(size, 1 << 20), 'x'));
    } else if (lie == "a part cut short") {
        liar.send(ScriptedPeer::data, 0, metadata.substr(0, 100));
    } else if (lie == "refusal") {
        liar.send(ScriptedPeer::reject, 0);
    } else if (lie == "stray parts") {
        for (auto const part : {-1LL, 6LL, 1LL << 32, 1LL << 62}) {
            liar.send(ScriptedPeer::data, part, std::string(bep9_part, 'x'));
        }
    }
    CHECK(liar.ask(0).kind == ScriptedPeer::reject);
    CHECK_FALSE(daemon.has_metadata());

    ScriptedPeer honest(daemon, metadata.size());
    REQUIRE(eventually([&] {
        honest.answer(metadata);
        return daemon.has_metadata();
    }));
    CHECK(daemon.field(1, "files").size() == 3000);
}

TEST_CASE("Metadata is put together from several peers, and served to those that are connected") {
    auto const metadata = usual_metadata();
    LinkedDaemon const daemon(metadata);
    ScriptedPeer early(daemon, 0);
    CHECK(early.ask(0).kind == ScriptedPeer::reject);
    for (int peers = 0; peers < 2; ++peers) {
        CHECK_FALSE(daemon.has_metadata());
        ScriptedPeer passing(daemon, metadata.size());
        passing.answer(metadata);
        passing.ask(0);
    }
    daemon.await(1, "metadataPercentComplete", 1);
    daemon.await(1, "state", "downloading");
    CHECK(early.ask(5).bytes == metadata.substr(5 * bep9_part));
    CHECK(early.ask(6).kind == ScriptedPeer::reject);
    CHECK(ScriptedPeer(daemon, 0).ask(1).bytes == metadata.substr(bep9_part, bep9_part));
}

TEST_CASE("Metadata that turns out to be private is not passed on") {
    auto metadata = usual_metadata();
    metadata.insert(metadata.size() - 1, "7:privatei1e");
    LinkedDaemon daemon(metadata);
    ScriptedPeer early(daemon, 0);
    CHECK(early.is_offered_metadata());
    ScriptedPeer const source(daemon, metadata.size());
    source.send_all(metadata);
    daemon.await(1, "isPrivate", true);
    daemon.await(1, "state", "downloading");
    CHECK(early.ask(0).kind == ScriptedPeer::reject);
    CHECK_FALSE(ScriptedPeer(daemon, 0).is_offered_metadata());
    daemon.restart();
    daemon.await(1, "waitReason", "no-peers");
    CHECK_FALSE(ScriptedPeer(daemon, 0).is_offered_metadata());
}

TEST_CASE("Peer exchange goes on after the metadata has come, unless that is private") {
    bool const is_private = GENERATE(false, true);
    auto metadata = usual_metadata();
    metadata.insert(metadata.size() - 1, is_private ? "7:privatei1e" : "");
    LinkedDaemon const daemon(metadata);
    LinkedDaemon const other(metadata);
    ScriptedPeer const source(daemon, metadata.size());
    source.send_all(metadata);
    daemon.await(1, "isPrivate", is_private);
    daemon.await(1, "metadataPercentComplete", 1);
    source.tell_of(other.peer_port());
    if (is_private) {
        CHECK_FALSE(eventually([&] { return other.field(1, "peersConnected") != 0; }, std::chrono::seconds(3)));
    } else {
        CHECK(eventually([&] { return other.has_metadata(); }));
    }
}

TEST_CASE("A malformed message about metadata ends the connection, and an unknown one does not") {
    LinkedDaemon const daemon(usual_metadata());
    for (auto const& malformed : {std::string(), std::string("le"), std::string("d5:piecei0ee"),
                                  "d8:msg_typei1e5:piecei0ee" + std::string(18 << 10, 'x')}) {
        ScriptedPeer peer(daemon, 0);
        peer.send("d8:msg_typei9ee");
        CHECK(peer.ask(0).kind == ScriptedPeer::reject);
        peer.send(malformed);
        CHECK_FALSE(peer.next());
    }
}

TEST_CASE("Metadata comes from plain libtorrent, and goes on to it") {
    auto const* const format = GENERATE("--v1", "--v2", "--hybrid");
    INFO(format);
    Daemon maker;
    for (int number = 0; number < 300; ++number) {
        write_noise(maker / "data" / fmt::format("{:0100}", number), 10);
    }
    auto const torrent = maker.create(maker / "data", {format});
    auto const link = inspected(torrent)["magnet"].get<std::string>();
    Daemon const daemon;
    {
        PlainClient const seeder(torrent, maker / "");
        daemon.quid({"add", link, "--peer", fmt::format("127.0.0.1:{}", seeder.port()), "--wait"});
    }
    CHECK(contents_of(daemon.downloads() / "data") == contents_of(maker / "data"));

    // One has had the metadata from the start, and the other has fetched it.
    for (auto const* const source : {&std::as_const(maker), &daemon}) {
        PlainClient leecher(PlainClient::Link{link}, *source / "plain");
        leecher.connect(source->peer_port());
        CHECK(eventually([&] { return leecher.is_complete(); }));
    }
}

} // namespace quid::test
