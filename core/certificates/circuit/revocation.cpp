#include "quid/certificates/circuit/revocation.hpp"

#include "quid/certificates/issuer.hpp"

namespace quid::cert {

Wire mark_of_intermediate(WireView key) {
    constexpr std::size_t key_bits = 8 * key_bytes_in_a_mark;
    return (from_bits(key.first(key_bits)) + Element::power_of_two(key_bits)) *
           Element::power_of_two(8 * longest_serial);
}

// The serials are the roots of polynomials with constant coefficients, each of which is a sum of the same few powers.
void require_unlisted(Circuit& circuit, Wire const& serial, std::vector<RevokedSerial> const& revoked) {
    constexpr std::size_t degree = 64;
    Wires powers{1, circuit.named(serial)};
    while (powers.size() <= std::min(degree, revoked.size())) {
        powers.push_back(circuit.product(powers.back(), powers[1]));
    }
    Wire product = 1;
    for (std::size_t first = 0; first < revoked.size(); first += degree) {
        // The highest comes first.
        std::vector<Element> coefficients{1};
        for (auto const& listed : std::span(revoked).subspan(first, std::min(degree, revoked.size() - first))) {
            auto const root = Element::from_bytes(listed);
            coefficients.emplace_back();
            for (auto place = coefficients.size() - 1; place > 0; --place) {
                coefficients[place] = coefficients[place] - coefficients[place - 1] * root;
            }
        }
        Wire value;
        for (std::size_t place = 0; place < coefficients.size(); ++place) {
            value.add(powers[coefficients.size() - 1 - place], coefficients[place]);
        }
        product = circuit.product(product, value);
    }
    require_nonzero(circuit, product);
}

} // namespace quid::cert
