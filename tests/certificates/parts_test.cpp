// The circuit's parts beside GMP and OpenSSL.
#include "quid/certificates/circuit/revocation.hpp"
#include "trial.hpp"

namespace quid::test {

using cert::Element;
using zkp::Integer;

TEST_CASE("The field computes as GMP does, also at its edges") {
    auto const& prime = Element::modulus();
    std::vector<Integer> values{0, 1, 2, prime - 1, prime - 2, prime / 2, prime / 2 + 1};
    for (std::size_t bits = 31; bits < 256; bits += 16) {
        values.push_back(Integer::power_of_two(bits + 1).mod(prime));
        values.push_back(Integer::power_of_two(bits + 1).mod(prime) - 1);
        values.push_back(Integer::derive(Bytes{1}, std::to_string(bits), 320).mod(prime));
    }
    for (auto const& a : values) {
        for (auto const& b : values) {
            REQUIRE((Element(a) + Element(b)).integer() == (a + b).mod(prime));
            REQUIRE((Element(a) - Element(b)).integer() == (a - b).mod(prime));
            REQUIRE((Element(a) * Element(b)).integer() == (a * b).mod(prime));
        }
        CHECK((Element(a) * Element(a).inverse()).integer() == (a == 0 ? 0 : 1));
    }
    CHECK(Element(-5).integer() == prime - 5);
    CHECK(Element::from_bytes(Bytes(32, 0xFF)).integer() == (Integer::power_of_two(256) - 1).mod(prime));
}

TEST_CASE("A hidden message has its SHA-256 at every length") {
    constexpr std::size_t longest = 183;
    Bytes message;
    for (std::uint8_t length = 0; length <= longest; message.push_back(length++ * 7)) {
        cert::Circuit circuit(Purpose::checking);
        cert::HiddenMessage const hidden(circuit, cert::HiddenMessage::pad(message, longest), longest);
        auto const digest = hidden.digest(circuit, circuit.wide("length", length));
        REQUIRE(cert::integer_of(digest) == Integer::from_bytes(sha256(message)));
        REQUIRE_FALSE(circuit.first_complaint());
    }
}

TEST_CASE("No byte of the padding can be another, and no length but the true one fits it") {
    constexpr std::size_t longest = 119;
    auto const length = GENERATE(as<std::size_t>(), 55, 56);
    auto const fits = [](Bytes const& padded, std::size_t claimed) {
        cert::Circuit circuit(Purpose::checking);
        cert::HiddenMessage const hidden(circuit, padded, longest);
        std::ignore = hidden.digest(circuit, circuit.wide("length", static_cast<std::int64_t>(claimed)));
        return !circuit.first_complaint();
    };
    auto const padded = cert::HiddenMessage::pad(Bytes(length, 0x80), longest);
    for (std::size_t place = 0; place <= padded.size(); ++place) {
        CAPTURE(length, place);
        REQUIRE(fits(padded, place) == (place == length));
        if (place >= length && place < padded.size()) {
            auto changed = padded;
            changed[place] ^= static_cast<std::uint8_t>(1U << place % 8);
            REQUIRE_FALSE(fits(changed, length));
        }
    }
}

TEST_CASE("Exactly the listed serials are revoked, in whichever polynomial they fall") {
    auto const count = GENERATE(as<std::size_t>(), 0, 1, 64, 65, 130);
    std::vector<cert::RevokedSerial> revoked(count);
    for (std::size_t place = 0; place < count; ++place) {
        revoked[place].bytes[29] = static_cast<std::uint8_t>(place);
    }
    for (std::int64_t serial = 0; serial < 140 * 256; serial += 128) {
        cert::Circuit circuit(Purpose::checking);
        cert::require_unlisted(circuit, circuit.wide("serial", serial), revoked);
        REQUIRE(circuit.first_complaint().has_value() == (serial % 256 == 0 && std::cmp_less(serial / 256, count)));
    }
}

} // namespace quid::test
