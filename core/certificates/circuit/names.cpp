#include "quid/certificates/circuit/names.hpp"

#include "quid/base/text.hpp"

namespace quid::cert {
namespace {

constexpr int utf8_string = 0x0C;

/// Requires that a present field has one of these tags.
void require_tag_among(Circuit& circuit, Field const& field, std::initializer_list<int> tags) {
    auto is_other = field.present;
    for (int const tag : tags) {
        is_other = circuit.product(is_other, field.tag - tag);
    }
    circuit.require_equal(is_other, 0);
}

/// Each character must have its shortest form, and be no surrogate and none past U+10FFFF.
void require_utf8(Circuit& circuit, WireView text) {
    std::vector<Wires> bytes;
    for (auto const& byte : text) {
        bytes.push_back(to_bits(circuit, byte, 8));
    }
    // Whether each of the next three bytes must continue a character.
    std::array<Wire, 3> awaited;
    for (std::size_t place = 0; place < bytes.size(); ++place) {
        auto const& b = bytes[place];
        auto const next = place + 1 < bytes.size() ? bytes[place + 1] : Wires(8);
        auto const two_or_more = circuit.product(b[7], b[6]);
        auto const three_or_more = circuit.product(two_or_more, b[5]);
        auto const four = circuit.product(three_or_more, b[4]);
        auto const three = three_or_more - four;
        circuit.require_equal(b[7] - two_or_more, awaited[0]);
        awaited = {awaited[1] + two_or_more, awaited[2] + three_or_more, four};

        auto highest_bits = 1 - two_or_more;
        highest_bits += circuit.product(two_or_more - three_or_more, b[4] + b[3] + b[2] + b[1]);
        highest_bits += circuit.product(three, b[3] + b[2] + b[1] + b[0] + next[5]);
        highest_bits += circuit.product(four, b[2] + b[1] + b[0] + next[5] + next[4]);
        auto const is_no_surrogate = 5 - three - b[3] - b[2] + b[1] - b[0] - next[5];
        require_nonzero(circuit, circuit.product(highest_bits, is_no_surrogate));
        circuit.require_equal_if(four, b[3] + circuit.product(b[2], b[1] + b[0] + next[5] + next[4]), 0);
    }
    circuit.require_equal(awaited[0], 0);
}

/// The values that are UTF8Strings, in their places among zeros.
Wires utf8_values(Circuit& circuit, Wires const& source, std::vector<Field> const& values) {
    Wires is_inside(source.size());
    for (auto const& value : values) {
        auto const length = circuit.product(value.length, is_equal(circuit, value.tag, utf8_string));
        auto const has_begun = flags_from(circuit, value.start, source.size());
        auto const has_ended = flags_from(circuit, value.start + length, source.size());
        for (std::size_t place = 0; place < source.size(); ++place) {
            is_inside[place] += has_begun[place] - has_ended[place];
        }
    }
    Wires text;
    for (std::size_t place = 0; place < source.size(); ++place) {
        text.push_back(circuit.product(source[place], is_inside[place]));
    }
    return text;
}

Wires flags_of_kind(Circuit& circuit, Names const& names, Element const& kind) {
    Wires flags;
    for (auto const& found : names.kinds) {
        flags.push_back(is_equal(circuit, found, kind));
    }
    return flags;
}

/// So many flags, of which exactly one is set.
Wires chosen_flags(Circuit& circuit, std::string_view what, std::size_t chosen, std::size_t count) {
    Wires flags;
    Wire set;
    for (std::size_t place = 0; place < count; ++place) {
        set += flags.emplace_back(circuit.bit(what, place == chosen));
    }
    circuit.require_equal(set, 1);
    return flags;
}

struct Pattern {
    std::string text;
    bool is_suffix = false;

    [[nodiscard]] bool matches(std::string_view value) const {
        return is_suffix ? lower_case(value).ends_with(text) : lower_case(value) == text;
    }
};

std::vector<Pattern> patterns_of(NameRule const& rule) {
    std::vector<Pattern> patterns;
    for (auto const& text : rule.values) {
        patterns.push_back({lower_case(text)});
    }
    for (auto const& domain : rule.domains) {
        patterns.push_back({lower_case(domain)});
        patterns.push_back({"." + lower_case(domain), true});
        patterns.push_back({"@" + lower_case(domain), true});
    }
    return patterns;
}

/// The number of the first that the value matches, or their count.
std::size_t first_match(std::vector<Pattern> const& patterns, Field const& value) {
    auto const text = value.text();
    return std::ranges::find_if(patterns, [&](Pattern const& pattern) { return pattern.matches(text); }) -
           patterns.begin();
}

void require_match(Circuit& circuit, Field const& value, std::vector<Pattern> const& patterns) {
    auto const flags = chosen_flags(circuit, "choice of a pattern", first_match(patterns, value), patterns.size());
    Wire skipped;
    std::size_t width = 0;
    for (std::size_t place = 0; place < patterns.size(); ++place) {
        auto const surplus = circuit.product(flags[place], value.length - patterns[place].text.size());
        patterns[place].is_suffix ? void(skipped += surplus) : circuit.require_equal(surplus, 0);
        width = std::max(width, patterns[place].text.size());
    }
    require_at_most(circuit, 0, skipped);
    auto const bytes = value.read(circuit, skipped, value.longest, width);
    for (std::size_t place = 0; place < patterns.size(); ++place) {
        for (std::size_t index = 0; auto const letter : as_bytes(patterns[place].text)) {
            auto const capital = letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
            circuit.require_equal_if(flags[place], circuit.product(bytes[index] - letter, bytes[index] - capital), 0);
            ++index;
        }
    }
}

} // namespace

Names read_subject(Circuit& circuit, Field const& subject, std::size_t most) {
    constexpr int numeric_string = 0x12;
    constexpr int printable_string = 0x13;
    constexpr int teletex_string = 0x14;
    constexpr int ia5_string = 0x16;
    constexpr std::size_t before_value = 4 + 2 + longest_identifier + 4;
    circuit.or_else(fmt::format("its subject has more than {} attributes", most));
    Names names;
    for (auto const& set : DerReader(circuit, subject).take_rest({Tag::set, SIZE_MAX, before_value}, most)) {
        circuit.or_else("its subject has attributes that share a place, or one that is malformed");
        DerReader attribute(circuit, only_field(circuit, set, {Tag::sequence, SIZE_MAX, before_value - 4}));
        names.kinds.push_back(identifier_number(circuit, attribute.take(identifier_shape)));
        names.values.push_back(attribute.take({}));
        attribute.finish();
        circuit.or_else("its subject has text in an old encoding, such as BMPString");
        require_tag_among(circuit, names.values.back(),
                          {utf8_string, numeric_string, printable_string, teletex_string, ia5_string});
    }
    circuit.or_else("its subject has text that is not valid UTF-8");
    require_utf8(circuit, utf8_values(circuit, *subject.source, names.values));
    return names;
}

Names read_alternative_names(Circuit& circuit, Field const& extension, std::size_t most) {
    constexpr int other_name = 0xA0;
    constexpr int ip_address = 0x87;
    constexpr std::size_t before_text = 2 + longest_identifier + 4 + 4;
    circuit.or_else(fmt::format("it has more than {} alternative names", most));
    Names names;
    names.values = DerReader(circuit, only_field(circuit, extension, {Tag::sequence}))
                       .take_rest({{}, SIZE_MAX, before_text}, most);
    circuit.or_else("it has an alternative name that is no mail address, host, address, URI or other plain text");
    for (auto const& name : names.values) {
        require_tag_among(circuit, name,
                          {static_cast<int>(NamePlace::email), static_cast<int>(NamePlace::host),
                           static_cast<int>(Tag::uri), ip_address, other_name});
        names.kinds.push_back(circuit.product(name.present, name.tag));
        auto other = name;
        other.present = is_equal(circuit, names.kinds.back(), other_name);
        other.length = circuit.product(other.present, name.length);
        DerReader parts(circuit, other);
        std::ignore = identifier_number(circuit, parts.take(identifier_shape));
        auto const text = only_field(circuit, parts.take({Tag::first_choice, SIZE_MAX, 4}), {});
        circuit.require_equal_if(text.present, text.tag, utf8_string);
        parts.finish();
    }
    return names;
}

Field require_name(Circuit& circuit, Names const& names, NameRule const& rule) {
    circuit.or_else(fmt::format("it lacks {}", rule.condition()));
    auto const patterns = patterns_of(rule);
    auto const is_of_kind = flags_of_kind(circuit, names,
                                          rule.place == NamePlace::subject ? identifier_number(rule.attribute)
                                                                           : static_cast<int>(rule.place));
    std::size_t first = 0;
    while (first < is_of_kind.size() &&
           (is_of_kind[first].value() == Element() ||
            (!patterns.empty() && first_match(patterns, names.values[first]) == patterns.size()))) {
        ++first;
    }
    auto const flags = chosen_flags(circuit, "choice of a name", first, is_of_kind.size());
    for (std::size_t place = 0; place < flags.size(); ++place) {
        circuit.require_equal_if(flags[place], is_of_kind[place], 1);
    }
    auto value = select_field(circuit, names.values, flags);
    if (!patterns.empty()) {
        require_match(circuit, value, patterns);
    }
    return value;
}

Field only_attribute(Circuit& circuit, Names const& subject, ObjectId const& attribute) {
    circuit.or_else(fmt::format("its subject does not have exactly one {}", name_of(attribute)));
    auto value = select_field(circuit, subject.values, flags_of_kind(circuit, subject, identifier_number(attribute)));
    circuit.require_equal(value.present, 1);
    return value;
}

} // namespace quid::cert
