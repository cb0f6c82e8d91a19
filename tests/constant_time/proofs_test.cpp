// Whole proofs under Valgrind. Their secrets and all their randomness are marked as undefined, and Valgrind follows
// that mark through every sum and hash. The wrappers below then look at each exponentiation that it reaches.
#include "quid/cashlib/ecash/cl/cl_scheme.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/zkp/math/montgomery.hpp"

#include <openssl/bn.h>
#include <valgrind/memcheck.h>

namespace quid::ecash::testing {
namespace {

using test::must;

struct Watch {
    bool is_on = false;
    /// Exponentiations whose results depend on a secret.
    unsigned secret_powers = 0;
    unsigned leaks = 0;
};
Watch watch; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): the wrappers have no other way.

bool is_marked(void const* memory, std::size_t size) {
    Bytes marks(size);
    std::ignore = VALGRIND_GET_VBITS(memory, marks.data(), size);
    return std::ranges::any_of(marks, [](auto bits) { return bits != 0; });
}

/// A power is what a proof shows, and its challenge is a hash of those.
void make_public(void const* memory, std::size_t size) {
    watch.secret_powers += is_marked(memory, size) ? 1 : 0;
    VALGRIND_MAKE_MEM_DEFINED(memory, size);
}

/// Its count of words and its top byte stay public, as GMP looks at them.
void mark(zkp::Integer const& secret) {
    VALGRIND_MAKE_MEM_UNDEFINED(mpz_limbs_read(secret.get()), (secret.bits() - 1) / 8);
}

template <class Data, class Stored>
Stored with_marks(Stored const& stored) {
    auto const data = must(decode<Data>(stored));
    std::apply([](auto const&... secrets) { (mark(secrets), ...); }, Data::fields(data));
    return {encode_secret(data)};
}

template <class Secret>
Secret with_marks(Secret secret) {
    VALGRIND_MAKE_MEM_UNDEFINED(secret.bytes.data(), secret.bytes.size());
    return secret;
}

template <class Work>
Watch watching(Work const& work) {
    REQUIRE(RUNNING_ON_VALGRIND != 0);
    watch = {.is_on = true};
    work();
    return std::exchange(watch, {});
}

/// GMP's sums and remainders do branch on secrets, so nothing is reported outside the wrappers.
struct Unreported {
    Unreported() { VALGRIND_DISABLE_ERROR_REPORTING; }
    Unreported(Unreported const&) = delete;
    Unreported& operator=(Unreported const&) = delete;
    ~Unreported() { VALGRIND_ENABLE_ERROR_REPORTING; }
};

} // namespace

// NOLINTBEGIN: Valgrind prescribes these names and forms.
extern "C" {

int I_WRAP_SONAME_FNNAME_ZU(libcryptoZdsoZa, RAND_priv_bytes_ex)(void* library, void* output, std::size_t size,
                                                                 std::size_t strength) {
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    int result = 0;
    CALL_FN_W_WWWW(result, original, library, output, size, strength);
    if (watch.is_on) {
        VALGRIND_MAKE_MEM_UNDEFINED(output, size);
    }
    return result;
}

/// `MultiExp::result`, which does every exponentiation modulo a number.
void* I_WRAP_SONAME_FNNAME_ZU(NONE, _ZNK4quid3zkp8MultiExp6resultEv)(zkp::Words* power, void* self) {
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    void* result = nullptr;
    auto const before = VALGRIND_COUNT_ERRORS;
    VALGRIND_ENABLE_ERROR_REPORTING;
    CALL_FN_W_WW(result, original, power, self);
    VALGRIND_DISABLE_ERROR_REPORTING;
    watch.leaks += VALGRIND_COUNT_ERRORS - before;
    make_public(power->data(), power->size() * sizeof(zkp::Word));
    return result;
}

/// The one multiplication on the curve for which OpenSSL promises no constant time.
int I_WRAP_SONAME_FNNAME_ZU(libcryptoZdsoZa, EC_POINTs_mul)(void* curve, void* sum, void* first, std::size_t count,
                                                            void* points, BIGNUM const** scalars, void* scratch) {
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    for (auto const* scalar : std::span(scalars, count)) {
        std::array<std::uint8_t, 32> bytes{};
        BN_bn2binpad(scalar, bytes.data(), bytes.size());
        watch.leaks += is_marked(bytes.data(), bytes.size()) ? 1 : 0;
    }
    int result = 0;
    CALL_FN_W_7W(result, original, curve, sum, first, count, points, scalars, scratch);
    return result;
}

std::size_t I_WRAP_SONAME_FNNAME_ZU(libcryptoZdsoZa, EC_POINT_point2oct)(void* curve, void* point, std::size_t form,
                                                                         void* output, std::size_t size,
                                                                         void* scratch) {
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    std::size_t result = 0;
    CALL_FN_W_6W(result, original, curve, point, form, output, size, scratch);
    make_public(output, size);
    return result;
}
}
// NOLINTEND

TEST_CASE("No secret of a member's or the arbiter's proofs chooses a branch or an address in a power", "[.valgrind]") {
    Unreported const unreported;
    auto& scheme = cl_scheme();
    auto const& bank = test::test_bank_key();
    PurseShape const shape{id_of(bank.key), 4, Credits{8}};
    constexpr Day day{20'003};
    auto const sk = scheme.random<AccountSecret>();
    auto const account = scheme.account_key(sk);
    auto const seed = scheme.random<PurseSecret>();
    auto const arbiter_secret = scheme.random<EscrowSecret>();
    auto const arbiter = scheme.escrow_key(arbiter_secret);
    auto const buyer = scheme.random<VerifyingKey>();
    auto const revoked = std::array{scheme.account_key(scheme.random<AccountSecret>())};
    auto const purse =
        must(scheme.accept_purse(bank.key, shape, sk, seed,
                                 must(scheme.sign_purse(bank.key, bank.secret, shape, account,
                                                        scheme.request_purse(bank.key, shape, sk, seed)))));
    auto const pass = must(scheme.accept_pass(
        bank.key, day, sk,
        must(scheme.sign_pass(bank.key, bank.secret, day, account, scheme.request_pass(bank.key, day, sk)))));
    CoinTerms const terms{.parameters_version = 1, .shape = shape, .index = 1, .ticket = scheme.random<Ticket>()};
    ReturnTerms const return_terms{{}, shape, account, scheme.serial(purse, 2), Instant()};
    auto const coin = scheme.make_coin(bank.key, purse, terms);
    auto const escrow = scheme.make_escrow(arbiter, coin, buyer);
    auto const marked_purse = with_marks<cl::PurseData>(purse);

    std::map<std::string, std::function<void()>> const proofs{
        {"account", [&] { std::ignore = scheme.prove_account(with_marks(sk), {}); }},
        {"purse request",
         [&] { std::ignore = scheme.request_purse(bank.key, shape, with_marks(sk), with_marks(seed)); }},
        {"pass request", [&] { std::ignore = scheme.request_pass(bank.key, day, with_marks(sk)); }},
        {"pass",
         [&] {
             std::ignore = scheme.show_pass(bank.key, with_marks<cl::PassData>(pass), {{}, day, PassScope::peer, {}});
         }},
        {"coin with its stub, escrow and revocation proof",
         [&] {
             auto const own = scheme.make_coin(bank.key, marked_purse, terms);
             std::ignore = scheme.make_escrow(arbiter, own, buyer);
             std::ignore = scheme.prove_unrevoked(own, revoked);
         }},
        {"return", [&] { std::ignore = scheme.prove_return(bank.key, marked_purse, 2, return_terms); }},
        {"release", [&] { std::ignore = scheme.release(with_marks(arbiter_secret), coin.coin, buyer, escrow); }}};
    for (auto const& [name, prove] : proofs) {
        INFO(name);
        auto const seen = watching(prove);
        CHECK(seen.secret_powers > 0);
        // A Bulletproof's last step works on vectors that are blinded and could be sent as they are. For the two
        // bits of a coin's number, it makes two sums of three multiples.
        CHECK(seen.leaks == (name == "return" ? 6 : 0));
    }
}

TEST_CASE("A random number that is used as a public exponent is seen", "[.valgrind]") {
    Unreported const unreported;
    auto const rsa =
        must(zkp::Group::rsa((zkp::Integer::power_of_two(607) - 1) * (zkp::Integer::power_of_two(521) - 1), {9}));
    for (auto const& base : {must(rsa.element(25)), cl::curve().group.hash_to_element("a base with no table")}) {
        CHECK(watching([&] { std::ignore = base.pow(zkp::Integer::random_bits(200)); }).leaks > 0);
        CHECK(watching([&] { std::ignore = base.pow_secret(zkp::Integer::random_bits(200), 200); }).leaks == 0);
    }
}

} // namespace quid::ecash::testing
