#include "quid/base/cipher.hpp"
#include "quid/base/random.hpp"
#include "quid/base/signature.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

struct Promise {
    static constexpr auto signing_label = "promise";
    std::int32_t amount = 0;
    static auto fields(auto& self) { return std::tie(self.amount); }
};

struct Threat : Promise {
    static constexpr auto signing_label = "threat";
};

TEST_CASE("a signature holds for one key, value and type") {
    auto const key = random_value<SigningKey>();
    auto const promise = sign(key, Promise{5});
    CHECK(promise.is_signed_by(verifying_key(key)));
    CHECK_FALSE(promise.is_signed_by(verifying_key(random_value<SigningKey>())));
    CHECK_FALSE(Signed<Promise>{{6}, promise.signature}.is_signed_by(verifying_key(key)));
    CHECK_FALSE(Signed<Threat>{{{5}}, promise.signature}.is_signed_by(verifying_key(key)));
}

TEST_CASE("two sides agree on a secret, but not on one that a weak key fixes") {
    auto const a = random_value<AgreementSecret>();
    auto const b = random_value<AgreementSecret>();
    CHECK(equal_secrets(must(agree(a, agreement_key(b))), must(agree(b, agreement_key(a)))));
    require_refused(agree(a, AgreementKey{}), "not usable");
}

TEST_CASE("a sealed message opens only unchanged and in its place") {
    auto const key = random_value<SealingKey>();
    auto sealed = seal(key, 7, as_bytes("pay"));
    CHECK(as_text(must(unseal(key, 7, sealed))) == "pay");
    require_refused(unseal(key, 8, sealed), "changed");
    sealed[0] ^= 1U;
    require_refused(unseal(key, 7, sealed), "changed");
    require_refused(unseal(key, 7, as_bytes("short")), "too short");
}

TEST_CASE("the streams of one key do not overlap") {
    auto const key = random_value<StreamKey>();
    Bytes first(32);
    Bytes second(16);
    apply_stream(key, 0, first, first);
    apply_stream(key, 1, second, second);
    CHECK(std::ranges::search(first, second).empty());
    apply_stream(key, 1, second, second);
    CHECK(second == Bytes(16));
}

TEST_CASE("labels and boundaries keep hashes and derived keys apart") {
    using namespace std::string_literals;
    CHECK(hash_of("a", "bc"s) != hash_of("ab", "c"s));
    CHECK(derive<Digest>(as_bytes("seed"), "x", 1) == derive<Digest>(as_bytes("seed"), "x", 1));
    CHECK(derive<Digest>(as_bytes("seed"), "x", 1) != derive<Digest>(as_bytes("seed"), "y", 1));
}

} // namespace
} // namespace quid::test
