#include "quid/tests/cash_fixtures/bank_key.hpp"

#include "quid/base/files.hpp"
#include "quid/cashlib/ecash/scheme.hpp"

#include <valgrind/valgrind.h>

namespace quid::test {
namespace {

// From `openssl prime -generate -safe -bits 1536 -hex`.
constexpr std::string_view first_prime =
    "C0D3659BD92121AF6DD98D6710C912EDA494AA2727F2D3D5B8E0AC17933407AD37C0E741327D23544B7C4399196F406C"
    "732B3DBE824F13F7E84A8066255C6DB5410E63302323026F89AA849B2DA2326299CB723F8E143F1AB661EC29D2BAEA3F"
    "41364E15E5877F2937DD57847EC48E680A87250E3A1C212796416BBFEAFABE0FC2BD95A1E9F87A4D03E32DB78710A876"
    "7CD92AB1B956C622B7CB61E828F4207701D38F84B55F43D3FFC35A149DC60F1A3ACA25230105F19FCA9098867A51A943";
constexpr std::string_view second_prime =
    "D56C2419FA7403A028BCBBAA700CC7BAAE5B86BF177F95A4D3D35EEBEC25B0A7E8799F086B278D7DD9CEE91F4B260706"
    "1E070A4B5C34A8EBA35841D8E4544B98882E4135CCB1E3B99553166153B5CFD1267EA4ED5D536C83E104A6DDBDF080ED"
    "0743DEA89BA071760DCCCB0E16B4D2E601E409C76CE0DCF1BB8308132F361E044ECFC86446063E51DF32946BD816D2AB"
    "0F53078B5B31A6CCFA877D8DBFF9FA4E9233BA77BE35D42E69DD2D1A4AB6C232610C7F73798697F4C598423DCAA03273";

ecash::BankKeyPair load_or_make_key() {
    auto const kept = read_file(QUID_TEST_KEY_FILE, 1 << 22).and_then([](Bytes const& bytes) {
        return decode<ecash::BankKeyPair>(bytes);
    });
    // A key from before a change to its program fails here. Under Valgrind that takes long, and no test needs it.
    if (kept && (RUNNING_ON_VALGRIND != 0 || ecash::cl_scheme().check_key(kept->key, kept->proof))) {
        return *kept;
    }
    auto made = ecash::make_bank_key(test_primes());
    // If two test programs race to keep theirs, one may lose.
    std::ignore = write_file(QUID_TEST_KEY_FILE, encode(made), Readers::owner);
    return made;
}

} // namespace

ecash::SafePrimes test_primes() {
    auto const parse = [](std::string_view hex) {
        auto const bytes = or_throw(from_hex(hex));
        return SecretBytes(bytes.begin(), bytes.end());
    };
    return {parse(first_prime), parse(second_prime)};
}

ecash::BankKeyPair const& test_bank_key() {
    static auto const key = load_or_make_key();
    return key;
}

} // namespace quid::test
