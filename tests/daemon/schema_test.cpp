// The structs that daemon and clients share.
#include "common.hpp"
#include "quid/daemon/node/inspection.hpp"
#include "quid/daemon/rpc/methods.hpp"
#include "quid/daemon/rpc/schema/daemon.hpp"
#include "quid/daemon/rpc/schema/wallet.hpp"
#include "quid/daemon/rpc/server.hpp"

#include <rapidcheck.h>

#include <set>

namespace quid::test {
namespace {

/// Gives each request the same reply.
struct CannedDaemon {
    explicit CannedDaemon(std::string const& arguments)
        : server(must(rpc::serve({.listen = {"127.0.0.1"},
                                  .user = "u",
                                  .password = "p",
                                  .answer =
                                      [arguments](std::string_view) {
                                          return R"({"result": "success", "arguments": )" + arguments + '}';
                                      }}))),
          client(rpc::Access{fmt::format("http://127.0.0.1:{}", server->port()), "u", "p"}) {}

    std::unique_ptr<http::Server> server;
    rpc::Client client;
};

/// What a method that stops torrents says to the text, and whether it ran.
std::pair<std::string, bool> answer_to(std::string const& request) {
    bool ran = false;
    rpc::Methods methods;
    methods.add<api::Act<api::Action::stop>>([&](auto const&) {
        ran = true;
        return api::Nothing();
    });
    std::string result = Json::parse(methods.answer(request))["result"];
    return {result, ran};
}

} // namespace

TEST_CASE("A client copes with a daemon that has more keys, fewer keys and more names") {
    CannedDaemon const newer(R"({"novelty": [{}], "torrents": [{"id": 7, "state": "hibernating", "waitReason": "moon",
        "waitMessage": "the moon is full", "status": 9, "comment": "a\u0000b", "peers": [{"trade": "gift", "mood": 1}]}],
        "verdict": "suspicious", "encryption": "quantum", "max-price": 5})");
    auto const torrent = must(newer.client.call(api::GetTorrents())).torrents.at(0);
    CHECK(torrent.id == 7);
    CHECK(torrent.state == api::TorrentState::unknown);
    CHECK(torrent.wait_reason == api::WaitReason::unknown);
    CHECK(torrent.wait_message == "the moon is full");
    CHECK(torrent.comment.size() == 3);
    CHECK(torrent.peers.at(0).trade == api::PeerTrade::unknown);
    CHECK(torrent.eta == api::no_eta);
    CHECK(must(newer.client.call(api::GetAudit())).report.verdict == api::AuditVerdict::unknown);
    CHECK(must(newer.client.call(api::GetSettings())).settings.max_price == 5);

    auto const garbled = CannedDaemon(R"({"total": "plenty"})").client.call(api::GetWallet());
    require_refused(garbled, "total must be a whole number");
    CHECK(garbled.error().kind == ErrorKind::incompatible);
}

TEST_CASE("A typed request that names no torrent changes none") {
    Daemon const daemon;
    add_unseeded(daemon, "first");
    add_unseeded(daemon, "second");
    rpc::Client const client(daemon.dir());
    must(client.call(api::RemoveTorrents{.with_data = true}));
    CHECK(daemon.torrent_count() == 2);
    must(client.call(api::RemoveTorrents{api::Selection::all()}));
    CHECK(daemon.torrent_count() == 0);
}

TEST_CASE("Arguments in the wrong part of a request do not select every torrent") {
    CHECK(answer_to(R"({"method": "torrent-stop", "tag": 1})") == std::pair(std::string("success"), true));
    for (std::string const key : {"ids", "params", "argument"}) {
        auto const [result, ran] = answer_to(R"({"method": "torrent-stop", ")" + key + R"(": {"ids": 2}})");
        CHECK_THAT(result, Contains(key + " is not a part of a request"));
        CHECK_FALSE(ran);
    }
}

TEST_CASE("A request's depth and number of values are limited, and brackets in text do not count") {
    auto const with_tag = [](std::string const& tag) {
        return answer_to(R"({"method": "torrent-stop", "tag": )" + tag + '}').first;
    };
    CHECK(with_tag(std::string(15, '[') + std::string(15, ']')) == "success");
    CHECK_THAT(with_tag(std::string(16, '[') + std::string(16, ']')), Contains("16 levels"));
    CHECK(with_tag(R"("\")" + std::string(100, '[') + '"') == "success");
    CHECK_THAT(with_tag(R"(["\\", )" + std::string(100, '[') + std::string(101, ']')), Contains("16 levels"));
    CHECK_THAT(with_tag('[' + std::string(rpc::max_request_values, ',') + ']'), Contains("5000000 values"));
}

TEST_CASE("A cost covers exactly the missing pieces of the wanted files") {
    bool const holds = rc::check([](std::vector<std::pair<std::uint16_t, bool>> sizes, std::uint64_t held_bits) {
        sizes.resize(std::min<std::size_t>(sizes.size(), 8));
        sizes.emplace_back(1, false);
        std::vector<HandMadeFile> files;
        std::vector<node::FileChoice> choices;
        for (auto const& [size, wanted] : sizes) {
            files.push_back({{std::to_string(files.size())}, std::string(size, 'x')});
            choices.push_back({wanted});
        }
        auto const source = must(node::parse_metainfo(to_bytes(as_bytes(hand_made_torrent("sample", files)))));
        auto const facts = node::inspect(source).facts.value();
        lt::typed_bitfield<lt::piece_index_t> held(static_cast<int>(facts.pieces));
        std::set<std::int64_t> needed;
        std::int64_t total = 0;
        for (auto const& [size, wanted] : sizes) {
            for (auto const end = total + size; total < end; ++total) {
                auto const piece = total / facts.piece_size;
                if ((held_bits >> piece % 64 & 1U) != 0) {
                    held.set_bit(lt::piece_index_t(static_cast<int>(piece)));
                } else if (wanted && !needed.contains(piece)) {
                    needed.insert(piece);
                }
            }
        }
        std::int64_t bytes = 0;
        for (auto const piece : needed) {
            bytes += std::min(facts.piece_size, total - piece * facts.piece_size);
        }
        RC_ASSERT(node::cost_to_finish(*source.info, choices, held, {}).bytes == bytes);
    });
    REQUIRE(holds);
}

} // namespace quid::test
