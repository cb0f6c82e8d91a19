// Links, phrases, parameters, feeds and joining.
#include "quid/tests/market/market.hpp"

#include "quid/base/text.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/model/model_scheme.hpp"

namespace quid::test {
namespace {

std::string in_capitals(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    return text;
}

} // namespace

TEST_CASE("an invite link survives being pasted, and no typing mistake goes unnoticed") {
    community::Invite const invite{GENERATE("https://bank.example:8443", "https://[::1]:80/quid"), {{7}}, {{{9}}}};
    auto const link = community::to_link(invite);
    for (auto const& pasted : {link, " " + link + "\r\n", "<" + link + ">.", "\"" + link + "\"", "\xEF\xBB\xBF" + link,
                               link.substr(0, 50) + "\n  " + link.substr(50), link + "/"}) {
        REQUIRE(community::to_link(must(community::parse_link(pasted))) == link);
    }
    for (std::size_t place = 0; place < link.size(); ++place) {
        auto typed = link;
        typed[place] = typed[place] == '1' ? '2' : '1';
        REQUIRE_FALSE(community::parse_link(typed));
        REQUIRE_FALSE(community::parse_link(link.substr(0, place)));
    }
    require_refused(community::parse_link("magnet:?xt=1"), "not an invite link");
    require_refused(community::parse_link(link.substr(0, link.size() - 2)), "mistyped or cut short");
    auto const bare = community::to_link({"https://bank.example", {}, {}});
    REQUIRE_FALSE(must(community::parse_link(in_capitals(bare))).code);
}

TEST_CASE("a server's URL is cleaned or refused") {
    REQUIRE(must(community::clean_url("HTTPS://Bank.Example:1/Quid/")) == "https://bank.example:1/Quid");
    for (auto const* const url :
         {"http://a", "https://", "https:///a", "https://a b", "https://a\x1b", "https://u@a"}) {
        require_refused(community::clean_url(url), "https://host:port");
    }
}

TEST_CASE("a recovery phrase survives being written down, and a wrong one is caught") {
    auto const seed = make_model_scheme(1)->random<wallet::Seed>();
    auto const phrase = wallet::to_phrase(seed);
    auto const words = split(phrase, ' ');
    REQUIRE(words.size() == 10);
    std::string numbered;
    for (auto const& word : words) {
        numbered += fmt::format("{}. {}\r\n", numbered.size(), in_capitals(word));
    }
    REQUIRE(must(wallet::parse_phrase(phrase)).bytes == seed.bytes);
    REQUIRE(must(wallet::parse_phrase(numbered)).bytes == seed.bytes);

    require_refused(wallet::parse_phrase(words[1] + words[0] + phrase.substr(12)), "out of order");
    require_refused(wallet::parse_phrase(phrase.substr(6)), "10 words");
    auto typed = phrase;
    typed[13] = 'e';
    require_refused(wallet::parse_phrase(typed), "word 3");
}

TEST_CASE_METHOD(ModelMarket, "an arbiter's description survives an editor, and damage is caught") {
    auto const text = community::to_text(settings.arbiter);
    std::string saved = "\xEF\xBB\xBF";
    for (auto const& line : split(in_capitals(text), '\n')) {
        saved += line + " \r\n";
    }
    REQUIRE(encode(must(community::parse_arbiter_description(saved))) == encode(settings.arbiter));
    require_refused(community::parse_arbiter_description(text.substr(0, 100)), "damaged or cut short");
    require_refused(community::parse_arbiter_description(""), "not an arbiter's description");
}

TEST_CASE("a feed is read in pages, and a gap, a change or another signer is refused") {
    constexpr auto name = community::FeedName::claims;
    constexpr auto migrations = std::to_array<store::Migration>({community::feed_log_schema});
    auto const database = store::Database::in_memory({"feed", 1, migrations});
    community::FeedLog log(*database, name);
    for (std::uint8_t entry = 0; entry < 5; ++entry) {
        log.append(Bytes(community::page_bytes / 2, entry));
    }
    SigningKey const secret{{1}};
    auto const key = verifying_key(secret);
    Instant const now(1h);

    auto const first = log.page(now, 0, secret);
    must(first.check(name, key, {}));
    REQUIRE(first.entries.size() == 3);
    REQUIRE_FALSE(first.head.value.complete_at);
    auto const middle = first.head.value.position;
    auto const last = log.page(now, middle.length, secret);
    must(last.check(name, key, middle));
    REQUIRE(last.head.value.complete_at == now);

    require_refused(last.check(name, key, {}), "does not continue");
    require_refused(last.check(community::FeedName::serials, key, middle), "signature");
    require_refused(last.check(name, verifying_key({}), middle), "signature");
    auto changed = last;
    changed.entries.erase(changed.entries.begin());
    require_refused(changed.check(name, key, middle), "does not continue");
    changed = first;
    changed.head.value.complete_at = now;
    require_refused(changed.check(name, key, {}), "signature");
    // A publisher that lost entries cannot satisfy a reader who has seen them.
    require_refused(log.page(now, 9, secret).check(name, key, {9, {}}), "does not continue");
    REQUIRE(log.page(now, ~std::uint64_t{0}, secret).entries.empty());
}

TEST_CASE_METHOD(ModelMarket, "an invite works once, and each failure to join names its cause") {
    auto& newcomer = add_wallet();
    REQUIRE(try_offer(newcomer, seller, 1).error() == Shortage::no_credit);
    REQUIRE(newcomer->maintain(now) > now);
    auto const good = invite(7);
    auto bad = good;
    bad.code->bytes[0] ^= 1U;
    require_refused(newcomer->join(now, bad), "does not know this invite");
    bad.code.reset();
    require_refused(newcomer->join(now, bad), "is no invite");
    bad = good;
    bad.community.bytes[0] ^= 1U;
    require_refused(newcomer->join(now, bad), "another community");
    bank_down = true;
    require_refused(newcomer->join(now, good), "cannot reach the bank");
    bank_down = false;
    newcomer.intercept = [](ByteView) { return to_bytes(as_bytes("<html>")); };
    require_refused(newcomer->join(now, good), "does not answer like a Quid bank");
    newcomer.intercept = {};

    must(newcomer->join(now, good));
    REQUIRE(total(newcomer) == 7);
    require_refused(add_wallet()->join(now, good), "already been used");
    require_refused(newcomer->join(now, invite(7)), "already a member");
    REQUIRE(bank->audit().granted == Credits{1007});
}

TEST_CASE_METHOD(ModelMarket, "a wallet keeps its invite from a bank whose parameters or key proof are forged") {
    auto& newcomer = add_wallet();
    bool const forge_parameters = GENERATE(true, false);
    newcomer.intercept = [&](ByteView request) {
        CHECK_FALSE(std::holds_alternative<bank::JoinRequest>(must(decode<bank::Request>(request))));
        auto reply = must(decode<bank::Reply>(bank->answer(now, request)));
        if (auto* const page = std::get_if<bank::ParametersPage>(&reply); page && forge_parameters) {
            page->front().value.windows.claim += 1s;
        } else if (auto* const proof = std::get_if<ecash::KeyProof>(&reply)) {
            proof->bytes[0] ^= 1U;
        }
        return encode(reply);
    };
    require_refused(newcomer->join(now, invite(1)), forge_parameters ? "another community" : "key is invalid");
}

TEST_CASE_METHOD(ModelMarket, "a wallet uses no purse from a bad answer, and withdraws no other") {
    seller.intercept = [&](ByteView request) {
        return with_lie(*this, bank->answer(now, request), [](bank::Slip& slip) {
            if (slip.outcome.purse) {
                slip.outcome.purse->bytes.back() ^= 1U;
            }
        });
    };
    must(bank->grant(now, number_of(seller), Credits{1000}));
    seller.settle();
    seller.settle();
    REQUIRE(seller->status().bank_problem == "the bank's signature is invalid");
    REQUIRE(seller->balance().coins == Credits{});
    REQUIRE(account_of(*this, seller).balance == Credits{1000 - 16});
    seller.intercept = {};
    require_conserved(*this, {&buyer, &seller});
}

TEST_CASE_METHOD(ModelMarket, "parameters change under one id, and a setup keeps the windows of its version") {
    auto const id = buyer->parameters()->id();
    auto const earlier = *try_offer(buyer, seller, 8);
    settings.windows.claim = 5min;
    must(bank->amend(settings));
    auto& first = GENERATE(true, false) ? buyer : seller;
    first.settle();
    REQUIRE(first->parameters()->version == 2);
    REQUIRE(first->parameters()->id() == id);
    REQUIRE(try_offer(buyer, seller, 8).error() == Shortage::preparing);
    buyer.settle();
    seller.settle();
    REQUIRE(pay(buyer, seller, 8).setup.facts.windows.claim == 5min);
    REQUIRE(must(keeper->check_escrows(earlier.setup.encoded, earlier.setup.escrows)).windows.claim == 1h);
    REQUIRE(seller->check_setup(earlier.setup.encoded, earlier.id, earlier.book).error().is_transient());
    auto const new_book = must(seller->issue_tickets(earlier.id, Credits{8}, 0));
    require_refused(seller->check_setup(earlier.setup.encoded, earlier.id, new_book), "another version");

    SECTION("a new TLS key is found unaided") {
        settings.server.pin = {{1}};
        must(bank->amend(settings));
        for (int attempt = 0; attempt < 5; ++attempt) {
            buyer.settle();
        }
        REQUIRE(buyer->status().bank_problem.empty());
    }
    SECTION("a new address is found through a new link") {
        settings.server.url = "https://moved.invalid";
        must(bank->amend(settings));
        must(buyer->join(now, invite(0)));
        buyer.settle();
        REQUIRE(buyer->status().bank_problem.empty());
    }
    SECTION("bad changes are refused") {
        auto changed = settings;
        changed.arbiter.feed_key = {};
        require_refused(bank->amend(changed), "keys cannot change");
        settings.windows.complaint = {};
        require_refused(bank->amend(settings), "between 1 second and 30 days");
    }
}

TEST_CASE_METHOD(ModelMarket, "a bank is founded once, opened only where it is, and readable by its owner only") {
    require_refused(bank::Bank::create(now, bank_file, settings, model_bank_key()), "already holds a bank");
    require_refused(bank::Bank::open(folder / "missing.db"), "is missing");
    require_refused(wallet::Wallet::open(bank_file, buyer), "is not a wallet store");
    for (auto const& file : std::filesystem::directory_iterator(folder.path())) {
        using std::filesystem::perms;
        REQUIRE(file.status().permissions() == (perms::owner_read | perms::owner_write));
    }
}

} // namespace quid::test
