#include "quid/certificates/circuit/der.hpp"

namespace quid::cert {

Wires Field::read(Circuit& circuit, Wire const& offset, std::size_t latest, std::size_t count) const {
    if (latest + count <= head.size()) {
        return shifted(circuit, head, offset, latest, count);
    }
    return shifted(circuit, *source, start + offset, std::min(latest_start + latest, source->size()), count);
}

Wires Field::padded(Circuit& circuit, std::size_t size) const {
    auto const is_past = flags_from(circuit, length, size);
    auto bytes = read(circuit, 0, 0, size);
    for (std::size_t place = 0; place < size; ++place) {
        bytes[place] = circuit.product(bytes[place], 1 - is_past[place]);
    }
    return bytes;
}

Field Field::narrowed(Circuit& circuit, std::size_t size) const {
    require_at_most(circuit, length, size);
    return {present, tag, length, size, std::make_shared<Wires const>(read(circuit, 0, 0, size))};
}

Wire Field::is_one_of(Circuit& circuit, std::vector<Bytes> const& constants) const {
    auto const bytes = read(circuit, 0, 0, std::ranges::max(constants, {}, &Bytes::size).size());
    Wire is_none = 1;
    for (ByteView const constant : constants) {
        auto is_this = is_equal(circuit, length, constant.size());
        for (std::size_t first = 0; first < constant.size(); first += bytes_per_element) {
            auto const size = std::min(bytes_per_element, constant.size() - first);
            auto const is_same = is_equal(circuit, from_bytes(part_of(bytes, first, size)),
                                          Element::from_bytes(constant.subspan(first, size)));
            is_this = circuit.product(is_this, is_same);
        }
        is_none = circuit.product(is_none, 1 - is_this);
    }
    return 1 - is_none;
}

std::string Field::text() const {
    std::string bytes;
    for (auto const& byte : part_of(*source, start.value().low(), length.value().low())) {
        bytes.push_back(static_cast<char>(byte.value().low()));
    }
    return bytes;
}

Field select_field(Circuit& circuit, std::vector<Field> const& fields, WireView flags) {
    Field chosen{.present = 0, .source = fields.at(0).source};
    for (std::size_t place = 0; place < fields.size(); ++place) {
        chosen.present += flags[place];
        chosen.length += circuit.product(flags[place], fields[place].length);
        chosen.start += circuit.product(flags[place], fields[place].start);
        chosen.longest = std::max(chosen.longest, fields[place].longest);
        chosen.latest_start = std::max(chosen.latest_start, fields[place].latest_start);
    }
    for (auto* const sum : {&chosen.present, &chosen.length, &chosen.start}) {
        *sum = circuit.named(*sum);
    }
    return chosen;
}

// The offset only grows, and must end at the outer length. So a field that reaches past the outer one fails `finish`.
void DerReader::advance(Wire const& bytes, std::size_t most) {
    offset_ = circuit_.named(offset_ + bytes);
    latest_ = std::min(latest_ + most, outer_.longest);
}

Field DerReader::next(Shape const& shape, Wire present, bool is_told_by_tag) {
    auto const longest = std::min(shape.longest, outer_.longest);
    std::size_t const most_extra = longest > 0xFF ? 2 : longest > 0x7F ? 1 : 0;
    auto const bytes = outer_.read(circuit_, offset_, latest_, 2 + most_extra + shape.peek);
    if (is_told_by_tag) {
        present = circuit_.product(present, is_equal(circuit_, bytes[0], static_cast<int>(shape.tag.value())));
    } else if (shape.tag) {
        circuit_.require_equal_if(present, bytes[0], static_cast<int>(*shape.tag));
    }

    // A length must have its shortest form: one byte below 128, or else 0x81 or 0x82 and as many bytes.
    auto length = circuit_.product(present, bytes[1]);
    Wire extra;
    Wire least;
    Wire most = std::min<std::size_t>(longest, 0x7F);
    auto const first = length;
    for (std::size_t count = 1; count <= most_extra; ++count) {
        auto const has_form = is_equal(circuit_, first, 0x80 + count);
        length = select(circuit_, has_form, from_bytes(part_of(bytes, 2, count)), length);
        extra += has_form * static_cast<std::int64_t>(count);
        least += has_form * (count == 1 ? 0x80 : 0x100);
        most = select(circuit_, has_form, count == 1 ? std::min<std::size_t>(longest, 0xFF) : longest, most);
    }
    require_at_most(circuit_, least, length);
    require_at_most(circuit_, length, most);

    auto const header = present * 2 + extra;
    Field field{present,
                bytes[0],
                length,
                longest,
                outer_.source,
                circuit_.named(outer_.start + offset_ + header),
                outer_.latest_start + latest_ + 2 + most_extra,
                shifted(circuit_, part_of(bytes, 2, bytes.size()), extra, most_extra, shape.peek)};
    advance(header + length, 2 + most_extra + longest);
    return field;
}

std::vector<Field> DerReader::take_rest(Shape const& shape, std::size_t most) {
    std::vector<Field> fields;
    while (fields.size() < most) {
        fields.push_back(take_if_more(shape));
    }
    finish();
    return fields;
}

Wires DerReader::take_bytes(std::size_t count) {
    auto bytes = outer_.read(circuit_, offset_, latest_, count);
    advance(outer_.present * static_cast<std::int64_t>(count), count);
    return bytes;
}

void DerReader::expect(ByteView bytes) {
    auto const found = take_bytes(bytes.size());
    for (std::size_t first = 0; first < bytes.size(); first += bytes_per_element) {
        auto const part = part_of(found, first, bytes_per_element);
        circuit_.require_equal_if(outer_.present, from_bytes(part),
                                  Element::from_bytes(bytes.subspan(first, part.size())));
    }
}

Field only_field(Circuit& circuit, Field const& outer, Shape const& shape) {
    DerReader reader(circuit, outer);
    auto field = reader.take(shape);
    reader.finish();
    return field;
}

Wire identifier_number(Circuit& circuit, Field const& identifier) {
    auto const is_past = flags_from(circuit, identifier.length, longest_identifier);
    circuit.require_equal_if(identifier.present, is_past[0], 0);
    Wires bytes;
    Wire continues;
    for (std::size_t place = 0; place < longest_identifier; ++place) {
        circuit.require_equal_if(is_past[place], continues, 0);
        bytes.push_back(circuit.product(identifier.head.at(place), 1 - is_past[place]));
        // No arc begins with the padding 0x80.
        require_nonzero(circuit, bytes.back() - 0x80 + continues * 0x100);
        continues = is_at_most(circuit, 0x80, bytes.back(), 7);
    }
    circuit.require_equal(continues, 0);
    bytes.push_back(identifier.length);
    return circuit.named(from_bytes(bytes));
}

Element identifier_number(ByteView identifier) {
    auto bytes = to_bytes(identifier);
    bytes.resize(longest_identifier);
    bytes.push_back(static_cast<std::uint8_t>(identifier.size()));
    return Element::from_bytes(bytes);
}

} // namespace quid::cert
