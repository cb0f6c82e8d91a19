#include "quid/cashlib/wallet/phrase.hpp"

#include "quid/base/hash.hpp"
#include "quid/base/text.hpp"

namespace quid::wallet {
namespace {

constexpr std::string_view consonants = "bdfghjklmnprstvz";
constexpr std::string_view vowels = "aiou";
/// Together the letters of a word hold 16 bits.
constexpr std::array word_pattern{consonants, vowels, consonants, vowels, consonants};
constexpr std::size_t phrase_words = 10;

SecretBytes with_checksum(Seed const& seed) {
    SecretBytes bytes(seed.bytes.begin(), seed.bytes.end());
    auto const digest = hash_of("quid phrase", seed);
    bytes.insert(bytes.end(), {digest.bytes[0], digest.bytes[1]});
    return bytes;
}

} // namespace

std::string to_phrase(Seed const& seed) {
    auto const bytes = with_checksum(seed);
    std::string phrase;
    phrase.reserve(phrase_words * (word_pattern.size() + 1));
    for (std::size_t word = 0; word < phrase_words; ++word) {
        std::size_t const value = bytes[2 * word] * 256U + bytes[2 * word + 1];
        std::size_t weight = 1 << 16;
        phrase += word == 0 ? "" : " ";
        for (auto const letters : word_pattern) {
            weight /= letters.size();
            phrase += letters[value / weight % letters.size()];
        }
    }
    return phrase;
}

Result<Seed> parse_phrase(std::string_view phrase) {
    auto typed = lower_case(phrase);
    std::erase_if(typed, [](char letter) { return letter < 'a' || letter > 'z'; });
    SecretBytes const letters(typed.begin(), typed.end());
    wipe(typed.data(), typed.size());
    if (letters.size() != phrase_words * word_pattern.size()) {
        return fail("a recovery phrase has {} words of {} letters, and this has {} letters in all", phrase_words,
                    word_pattern.size(), letters.size());
    }
    SecretBytes bytes;
    for (auto letter = letters.begin(); letter != letters.end();) {
        std::size_t value = 0;
        for (auto const allowed : word_pattern) {
            auto const digit = allowed.find(static_cast<char>(*letter++));
            if (digit == std::string_view::npos) {
                return fail("word {} of the recovery phrase is mistyped", bytes.size() / 2 + 1);
            }
            value = value * allowed.size() + digit;
        }
        bytes.insert(bytes.end(), {static_cast<std::uint8_t>(value >> 8U), static_cast<std::uint8_t>(value)});
    }
    Seed seed;
    std::copy_n(bytes.begin(), seed.bytes.size(), seed.bytes.begin());
    if (!equal_secrets(bytes, with_checksum(seed))) {
        return fail("the recovery phrase is mistyped, or its words are out of order");
    }
    return seed;
}

} // namespace quid::wallet
