// The bank keeps no secret longer than it needs it.
#include "quid/base/random.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/model/model_scheme.hpp"
#include "quid/tests/market/market.hpp"
#include "quid/tests/support/traces.hpp"

namespace quid::test {
namespace {

/// With a secret and a proof that fill the store's pages as real ones do.
ecash::BankKeyPair key_with_long_secret(std::uint8_t number) {
    auto pair = model_bank_key(number);
    pair.secret.bytes.resize(400);
    fill_random(pair.secret.bytes);
    pair.proof.bytes.resize(30'000 + 517 * number);
    return pair;
}

bool has_part_of(std::filesystem::path const& file, ecash::BankSecret const& secret) {
    return has_trace(file, ByteView(secret).first(16)) || has_trace(file, ByteView(secret).last(16));
}

} // namespace

TEST_CASE_METHOD(ModelMarket, "A rotation erases the retired key's secret from the store's files") {
    std::vector<ecash::BankKeyPair> keys;
    for (std::uint8_t number = 1; number <= 20; ++number) {
        keys.push_back(key_with_long_secret(number));
        if (number % 2 == 0) {
            bank->rotate_key(now, keys.back());
        } else {
            REQUIRE(bank->rotate_key_if_due(now += settings.schedule.key_lifetime, keys.back()));
        }
        for (std::size_t place = 0; place < keys.size(); ++place) {
            REQUIRE(has_part_of(bank_file, keys[place].secret) == (place + 2 >= keys.size()));
        }
    }
}

TEST_CASE_METHOD(ModelMarket, "The secrets that an earlier release kept are erased, and their coins stay good") {
    Cheat cheat(*this, buyer);
    auto const late = cheat.withdrawal(1, 1);
    bank->rotate_key(now, model_bank_key(1));
    bank->rotate_key(now, model_bank_key(2));
    auto const kept = key_with_long_secret(0);
    must(store::Database::open(bank_file, bank::schema))
        ->execute("UPDATE bank_keys SET secret = ? WHERE id = ?", kept.secret, ecash::id_of(kept.key));
    // While this is open, SQLite keeps its log.
    auto const books = must(bank::BankStore::open(bank_file));
    if (bool const was_cut_short = GENERATE(false, true); was_cut_short) {
        books->erase_secret(ecash::id_of(kept.key));
    }
    REQUIRE(has_part_of(bank_file, kept.secret));

    restart_bank();
    REQUIRE_FALSE(has_part_of(bank_file, kept.secret));
    REQUIRE(is_refusal(cheat.order(late), bank::Refusal::retired_key));
    require_conserved(*this, {&buyer, &seller});
    REQUIRE(total(buyer) == 1000);
}

TEST_CASE_METHOD(ModelMarket, "With its root key offline, a bank changes nothing unless it is given that key") {
    require_refused(bank->take_out_root_key([](SigningKey const&) -> Result<> { return fail("the disk is full"); }),
                    "the disk is full");
    REQUIRE(bank->holds_root_key());

    SigningKey root;
    must(bank->take_out_root_key([&](SigningKey const& given) {
        root = given;
        return Result<>();
    }));
    REQUIRE_FALSE(has_trace(bank_file, root));
    restart_bank();
    pay(buyer, seller, 5);

    require_refused(bank->take_out_root_key({}), "offline already");
    require_refused(bank->amend(settings), "--root-key");
    require_refused(bank->amend(settings, random_value<SigningKey>()), "another community");
    require_refused(bank->put_back_root_key(random_value<SigningKey>()), "another community");
    REQUIRE_THROWS(bank->rotate_key(now, model_bank_key(1)));
    REQUIRE_FALSE(bank->rotate_key_if_due(now + settings.schedule.key_lifetime, model_bank_key(1)));
    REQUIRE(bank->parameters().version == 1);

    must(bank->amend(settings, root));
    bank->rotate_key(now, model_bank_key(1), root);
    REQUIRE_FALSE(has_trace(bank_file, root));
    require_conserved(*this, {&buyer, &seller});
    REQUIRE(buyer->parameters()->version == 3);

    must(bank->put_back_root_key(root));
    REQUIRE(has_trace(bank_file, root));
    REQUIRE(bank->rotate_key_if_due(now + settings.schedule.key_lifetime, model_bank_key(2)));
}

} // namespace quid::test
