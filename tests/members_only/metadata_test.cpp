// Who gets the list of files of a community torrent.
#include "caller.hpp"

#include "quid/cashlib/exchange/introductions.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/harness/wrong_clock.hpp"
#include "quid/tests/local_community/remote_economy.hpp"

namespace quid::test {
namespace {

using Catch::Contains;

constexpr auto secret_name = "agenda of the board";

/// Its metadata has several parts.
std::filesystem::path write_papers(std::filesystem::path const& folder) {
    write_noise(folder / "long", 100'000);
    for (int number = 0; number < 100; ++number) {
        write_text(folder / fmt::format("{} {:x>200}", secret_name, number), "page");
    }
    return folder;
}

/// A member's side of the keys, for a challenge.
struct Keys {
    Keys(sealed::Challenge const& challenge, CommunityId const& community)
        : channel(must(p2p::Channel::establish(secret, challenge.greeting.key, community))) {}

    [[nodiscard]] sealed::Answer answer(ShownPass const& pass) {
        return {agreement_key(secret), channel.seal_other(pass)};
    }

    AgreementSecret secret = random_value<AgreementSecret>();
    p2p::Channel channel;
};

ShownPass pass_of(Purser& member, Digest const& context, PassScope scope = PassScope::peer) {
    return must(member->show_pass(wall_clock(), scope, context, std::nullopt));
}

void require_denied(Caller& caller, sealed::Answer const& answer) {
    caller.send(answer);
    REQUIRE(std::holds_alternative<sealed::Denial>(caller.receive()));
}

} // namespace

TEST_CASE("Members' links work in every format, also for a private torrent and without the community's name") {
    LocalCommunity community;
    auto& seeder = community.add_member(0);
    auto& member = community.add_member(100);
    int id = 0;
    for (auto const* const format : {"--v1", "--v2", "--hybrid"}) {
        for (bool const is_private : {false, true}) {
            CAPTURE(format, is_private);
            auto const name = fmt::format("papers {}", ++id);
            auto const folder = write_papers(seeder / name);
            seeder.create(folder, is_private ? CommandLine{format, "--private"} : CommandLine{format});
            auto const link = seeder.field(id, "magnetLink").get<std::string>();
            member.add(id % 3 == 0 ? link : link.substr(0, link.find("&x.quid=")), seeder, {"--wait"});
            CHECK(contents_of(member.downloads() / name) == contents_of(folder));
            CHECK(member.field(id, "magnetLink") == link);
        }
    }
    auto& next = community.add_member(100);
    next.add(member.field(id, "hashString"), member, {"--wait"});
    CHECK(contents_of(next.downloads() / "papers 6") == contents_of(seeder / "papers 6"));
}

TEST_CASE("Without a valid pass of its own, nobody gets a community torrent's metadata") {
    RemoteEconomy economy({});
    auto& seeder = economy.community.add_member(0);
    auto& member = economy.add_remote_member(0);
    auto const community = member->parameters()->id();
    seeder.create(write_papers(seeder / "papers"), {"--v1"});
    seeder.await(1, "state", "seeding");
    std::string const hash = seeder.field(1, "hashString");

    Caller honest(seeder, hash);
    Keys keys(honest.knock(), community);
    auto const valid_pass = pass_of(member, sealed::pass_context(keys.channel));
    auto const valid_answer = keys.answer(valid_pass);
    honest.send(valid_answer);
    auto const first = must(keys.channel.open_other<sealed::Part>(std::get<sealed::Gift>(honest.receive()).sealed));
    REQUIRE(as_text(first.bytes).find(secret_name) != std::string::npos);
    REQUIRE(first.total_size > first.bytes.size());
    // A valid pass opens nothing in the clear.
    CHECK_THAT(honest.ask_in_the_clear(), Contains("8:msg_typei2e"));
    CHECK_THAT(honest.heard, !Contains(secret_name));

    Caller cheat(seeder, hash);
    CHECK_THAT(cheat.handshake, !Contains("metadata_size"));
    CHECK_THAT(cheat.ask_in_the_clear(), Contains("8:msg_typei2e") && !Contains("total_size"));

    std::ignore = cheat.knock();
    require_denied(cheat, valid_answer);

    Keys resealing(cheat.knock(), community);
    require_denied(cheat, resealing.answer(valid_pass));
    cheat.send(sealed::Wish{resealing.channel.seal_other(sealed::Request{0})});

    Keys of_session(cheat.knock(), community);
    require_denied(cheat, of_session.answer(pass_of(member, session_pass_context(of_session.channel.session(), true))));

    Keys of_arbiter(cheat.knock(), community);
    require_denied(cheat, of_arbiter.answer(
                              pass_of(member, sealed::pass_context(of_arbiter.channel), PassScope::buyer_at_arbiter)));

    RemoteEconomy elsewhere({});
    Keys foreign(cheat.knock(), community);
    require_denied(cheat,
                   foreign.answer(pass_of(elsewhere.add_remote_member(0), sealed::pass_context(foreign.channel))));
    CHECK_THAT(cheat.heard, !Contains(secret_name));

    // A member that asks beyond the end is dropped.
    honest.send(sealed::Wish{keys.channel.seal_other(sealed::Request{0xffff'ffff})});
    CHECK(honest.next(Caller::sealed_id).empty());
    CHECK(honest.is_closed());
}

TEST_CASE("An outsider between a member and a seeder learns nothing, then or afterwards") {
    LocalCommunity community;
    auto& seeder = community.add_member(0);
    auto& member = community.add_member(0);
    seeder.create(write_papers(seeder / "papers"), {"--v1"});
    seeder.await(1, "state", "seeding");
    std::string const hash = seeder.field(1, "hashString");
    // So that they meet only through the outsider.
    member.quid({"settings", "member-tracker-enabled", "false"});
    member.quid({"add", hash});
    member.await(1, "waitReason", "no-peers");
    Caller at_seeder(seeder, hash);
    Caller at_member(member, hash);
    REQUIRE(std::holds_alternative<sealed::Knock>(at_member.receive()));

    // It puts keys of its own between them. The member's pass is then bound to other keys than the seeder's.
    CommunityId id;
    std::ranges::copy(must(from_hex(member.call("wallet-get").at("community").get<std::string>())), id.bytes.begin());
    auto const secret = random_value<AgreementSecret>();
    at_member.send(sealed::Challenge{p2p::Greeting::from(secret, id)});
    auto const answer = std::get<sealed::Answer>(at_member.receive());
    auto const pass =
        must(must(p2p::Channel::establish(secret, answer.key, id)).open_other<ShownPass>(answer.sealed_pass));
    require_denied(at_seeder, Keys(at_seeder.knock(), id).answer(pass));
    at_member.send(sealed::Denial());

    // It passes every frame on as it is. That works, and all that it carries is sealed.
    REQUIRE(std::holds_alternative<sealed::Knock>(at_member.receive()));
    at_member.send(at_seeder.knock());
    auto const relay = [&] {
        for (auto const& [from, to] : {std::pair(&at_member, &at_seeder), std::pair(&at_seeder, &at_member)}) {
            if (auto const frame = from->next(Caller::sealed_id, Duration(10)); !frame.empty()) {
                to->send_extended(sealed::extension_id, as_bytes(frame));
            }
        }
        return member.field(1, "metadataPercentComplete") == 1;
    };
    REQUIRE(eventually(relay));
    CHECK_THAT(at_seeder.ask_in_the_clear(), Contains("8:msg_typei2e"));
    CHECK_THAT(at_member.ask_in_the_clear(), Contains("8:msg_typei2e"));
    Caller later(member, hash);
    CHECK_THAT(later.ask_in_the_clear(), Contains("8:msg_typei2e"));
    CHECK_THAT(at_seeder.heard + at_member.heard + later.heard, !Contains(secret_name) && !Contains("metadata_size"));
}

TEST_CASE("An ordinary torrent tells anybody its files and peers, and a community torrent does not") {
    LocalCommunity community;
    auto& seeder = community.add_member(0);
    std::ignore = seeder.seed(write_papers(seeder / "closed"), {"--v1"});
    std::ignore = seeder.seed(write_papers(seeder / "open"), {"--free"});

    // Each has a peer to be told of. The community torrent's come first, so it has had longer to tell.
    Caller at_closed(seeder, seeder.field(1, "hashString"));
    Caller const beside_closed(seeder, seeder.field(1, "hashString"));
    Caller at_open(seeder, seeder.field(2, "hashString"));
    Caller const beside_open(seeder, seeder.field(2, "hashString"));
    CHECK_THAT(at_open.handshake, Contains("metadata_size"));
    CHECK_THAT(at_open.ask_in_the_clear(), Contains(secret_name));
    CHECK((at_open.ids.contains(Caller::exchange_id) || !at_open.next(Caller::exchange_id).empty()));
    std::ignore = at_closed.next(Caller::exchange_id, std::chrono::seconds(2));
    CHECK_FALSE(at_closed.is_closed());
    CHECK_FALSE(at_closed.ids.contains(Caller::exchange_id));
}

TEST_CASE("A link that cannot be followed says why") {
    LocalCommunity community;
    auto& seeder = community.add_member(0);
    std::ignore = seeder.seed(write_papers(seeder / "papers"));
    std::string const hash = seeder.field(1, "hashString");

    MemberDaemon outsider;
    LocalCommunity elsewhere;
    for (auto const* const stranger : {&outsider, &elsewhere.add_member(100)}) {
        stranger->add(hash, seeder);
        stranger->await(1, "waitReason", "not-a-member");
        CHECK(stranger->field(1, "files").empty());
        stranger->quid({"add", fmt::format("magnet:?xt=urn:btih:{:a>40}&x.quid={:b>64}", "", "")});
        stranger->await(2, "waitReason", "not-a-member");
    }

    // Joining is all that it takes.
    outsider.quid({"join", community.invite(100)});
    outsider.await(1, "state", "seeding");

    // Its passes have run out while it was off, and the bank is down.
    community.stop();
    outsider.quid({"remove", "all"});
    outsider.stop();
    outsider.start(with_clock_ahead("+60d"));
    outsider.add(hash, seeder);
    outsider.await(3, "waitReason", "bank-unreachable");
    CHECK(outsider.field(3, "files").empty());
}

} // namespace quid::test
