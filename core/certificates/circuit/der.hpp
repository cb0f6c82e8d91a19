// Reads hidden DER from its first byte. Each place follows from the field before it, and the prover gives none.
#pragma once

#include "quid/certificates/circuit/gadgets.hpp"

#include <memory>

namespace quid::cert {

enum class Tag : std::uint8_t {
    boolean = 0x01,
    integer = 0x02,
    octets = 0x04,
    identifier = 0x06,
    sequence = 0x30,
    set = 0x31,
    uri = 0x86,
    first_choice = 0xA0,
    extensions = 0xA3,
};

/// The contents of a field that may be absent. An absent one has no bytes, and nothing in it is constrained.
struct Field {
    Wire present = 1;
    Wire tag;
    Wire length;
    std::size_t longest = 0;

    /// Bytes that hold all of it, and where it begins among them.
    std::shared_ptr<Wires const> source;
    Wire start;
    std::size_t latest_start = 0;
    /// Some bytes from its start on, which are cheaper to read than the source. They may run past its end.
    Wires head;

    /// So many bytes from `offset` on, which is at most `latest`.
    [[nodiscard]] Wires read(Circuit& circuit, Wire const& offset, std::size_t latest, std::size_t count) const;
    /// Requires that it is no longer, and has zeros after its end.
    [[nodiscard]] Wires padded(Circuit& circuit, std::size_t size) const;
    /// Requires that it is no longer, and makes reading within it cheap.
    [[nodiscard]] Field narrowed(Circuit& circuit, std::size_t size) const;
    [[nodiscard]] Wire is_one_of(Circuit& circuit, std::vector<Bytes> const& constants) const;
    /// What the prover has there.
    [[nodiscard]] std::string text() const;
};

/// The one whose flag is set, or an absent field. They have one source, and at most one flag is set.
[[nodiscard]] Field select_field(Circuit& circuit, std::vector<Field> const& fields, WireView flags);

/// What to read.
struct Shape {
    /// Without one, the caller checks it.
    std::optional<Tag> tag;
    std::size_t longest = SIZE_MAX;
    /// The size of its head.
    std::size_t peek = 0;
};

/// Walks through the fields within a field. Nothing that it has read is bound until `finish`.
class DerReader {
public:
    DerReader(Circuit& circuit, Field outer) : circuit_(circuit), outer_(std::move(outer)) {}

    [[nodiscard]] Field take(Shape const& shape) { return next(shape, outer_.present, false); }
    /// It is absent only at the end.
    [[nodiscard]] Field take_if_more(Shape const& shape) { return next(shape, has_more(), false); }
    /// It is absent at the end, or if another tag comes.
    [[nodiscard]] Field take_if_there(Shape const& shape) { return next(shape, has_more(), true); }
    /// Up to so many, and then the end.
    [[nodiscard]] std::vector<Field> take_rest(Shape const& shape, std::size_t most);
    /// So many bytes, whatever they mean.
    [[nodiscard]] Wires take_bytes(std::size_t count);
    void expect(ByteView bytes);

    /// Requires that the fields end exactly where the outer one does.
    void finish() { circuit_.require_equal(offset_, outer_.length); }

private:
    [[nodiscard]] Wire has_more() { return 1 - is_equal(circuit_, offset_, outer_.length); }
    [[nodiscard]] Field next(Shape const& shape, Wire present, bool is_told_by_tag);
    void advance(Wire const& bytes, std::size_t most);

    Circuit& circuit_;
    Field outer_;
    Wire offset_;
    std::size_t latest_ = 0;
};

/// The only field within another.
[[nodiscard]] Field only_field(Circuit& circuit, Field const& outer, Shape const& shape);

constexpr std::size_t longest_identifier = 20;
constexpr Shape identifier_shape{Tag::identifier, longest_identifier, longest_identifier};

/// One number for each object identifier, and zero for an absent one. It requires a valid encoding.
[[nodiscard]] Wire identifier_number(Circuit& circuit, Field const& identifier);
[[nodiscard]] Element identifier_number(ByteView identifier);

} // namespace quid::cert
