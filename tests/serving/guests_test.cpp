// Who is let in at a tracker or a catalogue.
#include "quid/base/random.hpp"
#include "quid/cashlib/bank/parameters_source.hpp"
#include "quid/daemon/guests/guest.hpp"
#include "quid/daemon/guests/guestbook.hpp"
#include "quid/tests/market/market.hpp"

namespace quid::test {
namespace {

struct Guesthouse : Market {
    guests::Guest guest(Purser& member, PassScope scope = PassScope::tracker) {
        return {scope, {{}, [this, &member](PassScope shown, Digest const& context) {
                            ++passes_shown;
                            return member->show_pass(now, shown, context, std::nullopt);
                        }}};
    }
    /// The answer is the pseudonym under which the guest was admitted.
    Result<Bytes> visit(guests::Guest& visitor) {
        auto const carry = [&](community::Server const&, ByteView envelope) -> Result<Bytes> {
            auto const admitted = book->admit(now, envelope);
            return admitted ? guests::reply_with(encode(admitted->member)) : admitted.error();
        };
        return visitor.ask(carry, server, {});
    }
    guests::Envelope envelope_of(Purser& member, community::TlsPin const& shown_to) const {
        auto const token = random_value<guests::Token>();
        return {PassScope::tracker, token,
                must(member->show_pass(now, PassScope::tracker, guests::pass_context(shown_to, token), std::nullopt))};
    }
    bool admits(guests::Envelope const& envelope) const {
        return book->admit(now, encode_secret(envelope)).has_value();
    }
    std::unique_ptr<guests::Guestbook> new_book() const {
        return std::make_unique<guests::Guestbook>(std::set{PassScope::tracker, PassScope::publisher}, server.pin,
                                                   bank::parameters_source(*bank));
    }

    community::Server const server{"https://127.0.0.1:1", random_value<community::TlsPin>()};
    std::unique_ptr<guests::Guestbook> book = new_book();
    int passes_shown = 0;
};

} // namespace

TEST_CASE_METHOD(Guesthouse, "A guest shows a pass once, and again to a server that has restarted") {
    auto visitor = guest(buyer);
    auto const name = must(visit(visitor));
    REQUIRE(must(visit(visitor)) == name);
    REQUIRE(passes_shown == 1);
    book = new_book();
    REQUIRE(must(visit(visitor)) == name);
    REQUIRE(passes_shown == 2);
}

TEST_CASE_METHOD(Guesthouse, "A pass admits only with its own token, server, scope, day and community") {
    auto const honest = envelope_of(buyer, server.pin);
    auto const admits_changed = [&](auto const& change) {
        auto changed = honest;
        change(changed);
        return admits(changed);
    };
    CHECK_FALSE(admits_changed([](guests::Envelope& e) { e.pass.reset(); }));
    CHECK_FALSE(admits_changed([](guests::Envelope& e) { e.token = random_value<guests::Token>(); }));
    CHECK_FALSE(admits_changed([](guests::Envelope& e) { e.scope = PassScope::publisher; }));
    CHECK_FALSE(
        admits_changed([&](guests::Envelope& e) { e.pass->pseudonym = envelope_of(seller, {}).pass->pseudonym; }));
    CHECK_FALSE(admits(envelope_of(buyer, random_value<community::TlsPin>())));
    CHECK_FALSE(book->admit(now + 48h, encode_secret(honest)));
    Market other;
    CHECK_FALSE(admits(envelope_of(other.buyer, server.pin)));
    auto peer = guest(buyer, PassScope::peer);
    CHECK_FALSE(visit(peer));

    REQUIRE(admits(honest));
    REQUIRE(admits_changed([](guests::Envelope& e) { e.pass.reset(); }));
    CHECK_FALSE(admits_changed([](guests::Envelope& e) { e.scope = PassScope::publisher; }));
    // A token ends with its pass.
    CHECK_FALSE(book->admit(now + 48h, encode_secret(honest)));
}

TEST_CASE_METHOD(Guesthouse, "A member's further tokens replace its own oldest") {
    auto modest = envelope_of(seller, server.pin);
    auto oldest = envelope_of(buyer, server.pin);
    REQUIRE(admits(modest));
    REQUIRE(admits(oldest));
    modest.pass = oldest.pass = std::nullopt;
    for (std::size_t more = 0; more < guests::max_tokens_per_member; ++more) {
        REQUIRE(admits(oldest));
        REQUIRE(admits(envelope_of(buyer, server.pin)));
    }
    REQUIRE_FALSE(admits(oldest));
    REQUIRE(admits(modest));
}

TEST_CASE_METHOD(Guesthouse, "Only a publisher keeps its name from one week to the next") {
    auto tracked = guest(buyer);
    auto publishing = guest(buyer, PassScope::publisher);
    auto const at_tracker = must(visit(tracked));
    auto const as_publisher = must(visit(publishing));
    REQUIRE(at_tracker != as_publisher);
    now += std::chrono::days(7);
    buyer.settle();
    REQUIRE(must(visit(tracked)) != at_tracker);
    REQUIRE(must(visit(publishing)) == as_publisher);
    REQUIRE(passes_shown == 4);
}

} // namespace quid::test
