#include "quid/base/codec.hpp"
#include "quid/base/hash.hpp"
#include "quid/tests/support/catch.hpp"

#include <rapidcheck.h>

namespace quid::test {
namespace {

enum class Colour : std::uint8_t { red, green, last = green };

struct Sample {
    std::int64_t number = 0;
    std::string text;
    std::optional<Colour> colour;
    BoundedList<std::uint16_t, 3> few;
    std::variant<bool, Instant> choice;

    static auto fields(auto& self) { return std::tie(self.number, self.text, self.colour, self.few, self.choice); }
};

TEST_CASE("the encoding is the documented one") {
    Sample const sample{-2, "hi", Colour::green, {258}, true};
    CHECK(to_hex(encode(sample)) ==
          "01" + std::string("fffffffffffffffe") + "000000026869" + "0101" + "000000010102" + "0001");
    CHECK(Sample::fields(sample) == Sample::fields(static_cast<Sample const&>(must(decode<Sample>(encode(sample))))));
}

TEST_CASE("whatever decodes has only that one encoding") {
    CHECK(rc::check([](std::int64_t number, std::string const& text, std::uint8_t change) {
        auto bytes = encode(Sample{number, text, Colour::red, {1, 2}, false});
        bytes[*rc::gen::inRange<std::size_t>(0, bytes.size())] ^= change;
        if (auto const decoded = decode<Sample>(bytes)) {
            RC_ASSERT(encode(*decoded) == bytes);
        }
    }));
}

TEST_CASE("the decoder refuses what the encoder never writes") {
    auto const hex = [](std::string_view text) { return must(from_hex(text)); };
    require_refused(decode<bool>(hex("010100")), "left over");
    require_refused(decode<std::uint32_t>(hex("010000")), "too soon");
    require_refused(decode<bool>(hex("0201")), "version");
    require_refused(decode<bool>(hex("0102")), "flag");
    require_refused(decode<Colour>(hex("0102")), "unknown choice");
    require_refused(decode<std::variant<bool, Colour>>(hex("010200")), "unknown kind");
    require_refused(decode<std::vector<bool>>(hex("01ffffffff00")), "too long");
    require_refused(decode<BoundedList<bool, 1>>(hex("01000000020000")), "too long");
    require_refused(decode<Instant>(hex("017fffffffffffffff")), "out of range");
    require_refused(from_hex("abc"), "hexadecimal");
}

struct NoteV1 {
    std::uint8_t size = 0;

    static auto fields(auto& self) { return std::tie(self.size); }
};

struct NoteV2 {
    static constexpr FormatVersion format_version = 2;
    using Previous = NoteV1;
    static NoteV2 upgrade(NoteV1 old) { return {old.size}; }

    std::uint16_t size = 0;

    static auto fields(auto& self) { return std::tie(self.size); }
};

struct Note {
    static constexpr FormatVersion format_version = 3;
    using Previous = NoteV2;
    static Note upgrade(NoteV2 old) { return {old.size, "none"}; }

    std::uint16_t size = 0;
    std::string title;

    static auto fields(auto& self) { return std::tie(self.size, self.title); }
};

struct NoteWithoutPast {
    static constexpr FormatVersion format_version = 2;

    static auto fields(auto& /*self*/) { return std::tie(); }
};

TEST_CASE("a record of an earlier version is upgraded step by step") {
    CHECK(to_hex(encode(NoteV2{7})) == "020007");
    for (auto const& stored : {encode(NoteV1{7}), encode(NoteV2{7}), encode(Note{7, "none"})}) {
        CHECK(to_hex(encode(must(decode<Note>(stored)))) == "030007000000046e6f6e65");
    }
}

TEST_CASE("each alternative of a message has a version of its own") {
    using Old = std::variant<bool, NoteV1>;
    using New = std::variant<bool, Note, Colour>;
    CHECK(encode(New(true)) == encode(Old(true)));
    CHECK(std::get<Note>(must(decode<New>(encode(Old(NoteV1{7}))))).size == 7);
    CHECK(decode<Old>(encode(New(Note{}))).error().kind == ErrorKind::incompatible);
    using Nested = std::variant<bool, New>;
    CHECK(std::get<Note>(std::get<New>(must(decode<Nested>(encode(Nested(New(Note{7}))))))).size == 7);
    CHECK(decode<Old>(encode(New(Colour::red))).error().kind == ErrorKind::incompatible);
}

TEST_CASE("another version is told from damage") {
    require_refused(decode<NoteV2>(encode(Note{})), "newer version");
    require_refused(decode<NoteWithoutPast>(encode(NoteV1{})), "too old");
    CHECK(decode<NoteWithoutPast>(encode(NoteV1{})).error().kind == ErrorKind::incompatible);
    CHECK(decode<Note>(Bytes{0, 7}).error().kind == ErrorKind::refused);
    CHECK(decode<std::variant<bool, Note>>(as_bytes("<html>")).error().kind == ErrorKind::refused);
    CHECK(decode<Note>(Bytes{2, 7}).error().kind == ErrorKind::refused);
}

TEST_CASE("a hash does not follow the version of what it covers") {
    CHECK(hash_of("a", NoteV2{7}) == sha256(Bytes{1, 0, 0, 0, 1, 'a', 0, 7}));
}

} // namespace
} // namespace quid::test
