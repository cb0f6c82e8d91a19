#include "quid/certificates/circuit/sha256.hpp"

#include <bit>
#include <ranges>

namespace quid::cert {
namespace {

constexpr std::size_t word_bits = 32;
constexpr std::size_t block_bits = 512;
using Word = Wires;
using HashState = std::array<Word, 8>;

/// The first 32 bits after the point, of a root of each of the first primes.
std::vector<zkp::Integer> fractions_of_roots(unsigned long degree, std::size_t count) {
    std::vector<zkp::Integer> fractions(count);
    zkp::Integer prime = 1;
    for (auto& fraction : fractions) {
        mpz_nextprime(prime.get(), prime.get());
        mpz_root(fraction.get(), (prime << degree * word_bits).get(), degree);
        fraction = fraction.mod(zkp::Integer::power_of_two(word_bits));
    }
    return fractions;
}

HashState first_state() {
    HashState state;
    std::ranges::transform(fractions_of_roots(2, state.size()), state.begin(),
                           [](zkp::Integer const& value) { return constant_bits(value, word_bits); });
    return state;
}

// With t the sum of three bits, each of the next two equations has one solution for every t, and that is the result.
Wire parity(Circuit& circuit, Wire const& t) {
    bool const is_odd = (t.value().low() & 1U) != 0;
    if (t.is_constant()) {
        return is_odd;
    }
    static Wire const two = 2;
    static Element const three = 3;
    auto x = circuit.unchecked_bit("parity", is_odd);
    circuit.require_product(t, x + x + two - t, x * three);
    return x;
}

Wire majority(Circuit& circuit, Wire const& t) {
    bool const is_most = (t.value().low() & 2U) != 0;
    if (t.is_constant()) {
        return is_most;
    }
    static Wire const one = 1;
    static Element const four = 4;
    static Element const six = 6;
    auto m = circuit.unchecked_bit("majority", is_most);
    circuit.require_product(t, m * four + one - t, m * six);
    return m;
}

Wire choice(Circuit& circuit, Wire const& e, Wire const& f, Wire const& g) {
    auto const difference = f - g;
    auto chosen = circuit.unchecked_bit("choice", (g.value() + e.value() * difference.value()).low() != 0);
    circuit.require_product(e, difference, chosen - g);
    return chosen;
}

template <class BitAt>
Wire word_of(BitAt const& bit_at) {
    Wire sum;
    for (std::size_t place = 0; place < word_bits; ++place) {
        sum.add(bit_at(place), Element::power_of_two(place));
    }
    return sum;
}

enum class ThirdPart : std::uint8_t { rotated, shifted };

Wire sigma(Circuit& circuit, Word const& word, std::array<std::size_t, 3> const& by, ThirdPart third) {
    return word_of([&](std::size_t place) {
        auto sum = word[(place + by[0]) % word_bits] + word[(place + by[1]) % word_bits];
        if (third == ThirdPart::rotated || place + by[2] < word_bits) {
            sum += word[(place + by[2]) % word_bits];
        }
        return parity(circuit, sum);
    });
}

/// The low word of a sum of so many words.
Word low_word(Circuit& circuit, Wire const& sum, std::size_t words) {
    auto bits = to_bits(circuit, sum, word_bits + std::bit_width(words - 1));
    bits.resize(word_bits);
    return bits;
}

std::vector<Word> schedule_of(Circuit& circuit, WireView block) {
    std::vector<Word> words;
    for (std::size_t first = 0; first < block_bits; first += word_bits) {
        auto const bits = block.subspan(first, word_bits);
        words.emplace_back(bits.rbegin(), bits.rend());
    }
    for (auto round = words.size(); round < 64; ++round) {
        auto sum = from_bits(words[round - 16]) + from_bits(words[round - 7]);
        sum += sigma(circuit, words[round - 15], {7, 18, 3}, ThirdPart::shifted);
        sum += sigma(circuit, words[round - 2], {17, 19, 10}, ThirdPart::shifted);
        words.push_back(low_word(circuit, sum, 4));
    }
    return words;
}

HashState compress(Circuit& circuit, HashState const& before, WireView block) {
    static auto const constants = fractions_of_roots(3, 64);
    auto state = before;
    for (std::size_t round = 0; auto const& word : schedule_of(circuit, block)) {
        auto first = from_bits(state[7]) + from_bits(word) + Element(constants[round++]);
        first += sigma(circuit, state[4], {6, 11, 25}, ThirdPart::rotated);
        first += word_of([&](std::size_t i) { return choice(circuit, state[4][i], state[5][i], state[6][i]); });
        first = circuit.named(first);
        auto second = sigma(circuit, state[0], {2, 13, 22}, ThirdPart::rotated);
        second += word_of([&](std::size_t i) { return majority(circuit, state[0][i] + state[1][i] + state[2][i]); });
        state[3] = low_word(circuit, from_bits(state[3]) + first, 6);
        state[7] = low_word(circuit, first + second, 7);
        std::ranges::rotate(state, state.end() - 1);
    }
    for (std::size_t place = 0; place < state.size(); ++place) {
        state[place] = low_word(circuit, from_bits(state[place]) + from_bits(before[place]), 2);
    }
    return state;
}

Wires number_of(HashState const& state) {
    Wires bits;
    for (auto const& word : state | std::views::reverse) {
        bits.insert(bits.end(), word.begin(), word.end());
    }
    return bits;
}

} // namespace

Wires digest_of_numbers(Circuit& circuit, std::initializer_list<WireView> numbers) {
    Wires stream;
    for (auto const number : numbers) {
        stream.insert(stream.end(), number.rbegin(), number.rend());
    }
    auto const length = constant_bits(stream.size(), 64);
    auto const padded_bits = 8 * HiddenMessage::padded_size(stream.size() / 8);
    stream.emplace_back(1);
    stream.resize(padded_bits - length.size());
    stream.insert(stream.end(), length.rbegin(), length.rend());
    auto state = first_state();
    for (std::size_t first = 0; first < stream.size(); first += block_bits) {
        state = compress(circuit, state, part_of(stream, first, block_bits));
    }
    return number_of(state);
}

Bytes HiddenMessage::pad(ByteView message, std::size_t longest) {
    auto padded = to_bytes(message);
    padded.push_back(0x80);
    padded.resize(padded_size(message.size()) - 2);
    padded.push_back(static_cast<std::uint8_t>(message.size() >> 5U));
    padded.push_back(static_cast<std::uint8_t>(message.size() << 3U));
    padded.resize(padded_size(longest));
    return padded;
}

HiddenMessage::HiddenMessage(Circuit& circuit, ByteView padded, std::size_t longest) {
    for (std::size_t place = 0; place < padded_size(longest); ++place) {
        auto const bits = chosen_bits(circuit, "bit of a message", place < padded.size() ? padded[place] : 0, 8);
        stream_.insert(stream_.end(), bits.rbegin(), bits.rend());
        bytes_.push_back(circuit.named(from_bits(bits)));
    }
}

Wires HiddenMessage::digest(Circuit& circuit, Wire const& length) const {
    constexpr std::size_t longest_in_a_block = 55;
    auto const is_padding = flags_from(circuit, length, bytes_.size());
    auto const bit_count = to_bits(circuit, length * 8, 16);
    std::array<Wire, 8> final_words;
    auto state = first_state();
    Wire has_ended;
    for (std::size_t first = 0; first < bytes_.size(); first += 64) {
        auto const is_last = is_padding[first + longest_in_a_block] - has_ended;
        has_ended = is_padding[first + longest_in_a_block];
        for (auto place = first; place < first + 64; ++place) {
            auto expected = (is_padding[place] - (place > 0 ? is_padding[place - 1] : Wire())) * 0x80;
            if (place >= first + 62) {
                expected += circuit.product(is_last, from_bits(part_of(bit_count, 8 * (first + 63 - place), 8)));
            }
            circuit.require_equal_if(is_padding[place], bytes_[place], expected);
        }
        state = compress(circuit, state, part_of(stream_, 8 * first, block_bits));
        for (std::size_t place = 0; place < state.size(); ++place) {
            final_words[place] += circuit.product(is_last, from_bits(state[place]));
        }
    }
    circuit.require_equal(has_ended, 1);
    for (std::size_t place = 0; place < state.size(); ++place) {
        state[place] = to_bits(circuit, final_words[place], word_bits);
    }
    return number_of(state);
}

} // namespace quid::cert
