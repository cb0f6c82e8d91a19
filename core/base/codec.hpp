// The one encoding of everything that is hashed, signed, stored or sent. Each value has exactly one form.
//
//   integer, enum    big-endian, at its full width      bool         0 or 1
//   string, vector   32-bit count, then the items       array        the items
//   optional         bool, then the value               variant      8-bit index, then the value
//   Instant/Duration signed 64-bit milliseconds         struct       the members that its `fields` lists, in order
//
// A struct opts in with `static auto fields(auto& self) { return std::tie(self.a, self.b); }`, and an enum by ending
// with `last = ...`. Any other type specialises Codec.
//
// A stored record or a message starts with the version of its own format, which is 1 until its type says otherwise:
//
//   struct Note {
//       static constexpr FormatVersion format_version = 2;
//       using Previous = NoteV1; // the type as it was released; leave it out to refuse the old form as too old
//       static Note upgrade(NoteV1 old);
//   };
//
// A variant takes the version of the value that it holds, and grows at its end. docs/formats.md has the rules.
#pragma once

#include "quid/base/bytes.hpp"
#include "quid/base/time.hpp"

#include <algorithm>
#include <concepts>
#include <optional>
#include <tuple>
#include <variant>

namespace quid {

using FormatVersion = std::uint8_t;
/// Below every letter and sign, so that a text, such as a proxy's error page, is not taken for a later format.
constexpr FormatVersion highest_format_version = 31;

template <class T>
constexpr FormatVersion format_version_of = 1;

template <class T>
    requires requires { T::format_version; }
constexpr FormatVersion format_version_of<T> = T::format_version;

/// Thrown by a Codec, and turned into a Result by `decode`.
struct DecodeError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The bytes may well be sound, but another version of Quid wrote them.
struct VersionError : DecodeError {
    using DecodeError::DecodeError;
};

template <class T>
struct Codec;

class Writer {
public:
    template <class... T>
    void write(T const&... values) {
        (Codec<T>::write(*this, values), ...);
    }
    void append(ByteView raw);
    [[nodiscard]] SecretBytes take() && { return std::move(buffer_); }

private:
    SecretBytes buffer_;
};

class Reader {
public:
    explicit Reader(ByteView input) : rest_(input) {}

    template <class T>
    [[nodiscard]] T read() {
        return Codec<T>::read(*this);
    }
    [[nodiscard]] ByteView take(std::size_t size);
    /// The count of a list whose items take at least a byte each, so that a lie cannot make us allocate.
    [[nodiscard]] std::size_t read_count(std::size_t limit);
    [[nodiscard]] FormatVersion read_version();
    /// The index of one of a variant's `count` alternatives.
    [[nodiscard]] std::size_t read_index(std::size_t count);
    void expect_end() const;

private:
    ByteView rest_;
};

/// Lists hold no more items than this; strings and bytes are bounded by their message.
constexpr std::size_t max_list_items = 1 << 16;

/// A list with a tighter limit, which the decoder checks before it reads any item.
template <class T, std::size_t Limit>
struct BoundedList : std::vector<T> {
    using std::vector<T>::vector;
    BoundedList(std::vector<T> items) : std::vector<T>(std::move(items)) {}
};

template <std::integral T>
struct Codec<T> {
    static void write(Writer& out, T value) {
        std::array<std::uint8_t, sizeof(T)> raw{};
        auto bits = static_cast<std::uint64_t>(value); // NOLINT(bugprone-signed-char-misuse): only its bytes count
        for (auto i = sizeof(T); i-- > 0; bits >>= 8U) {
            raw[i] = static_cast<std::uint8_t>(bits);
        }
        out.append(raw);
    }
    static T read(Reader& in) {
        std::uint64_t bits = 0;
        for (auto const byte : in.take(sizeof(T))) {
            bits = bits << 8U | byte;
        }
        if (std::same_as<T, bool> && bits > 1) {
            throw DecodeError("a flag is neither 0 nor 1");
        }
        return static_cast<T>(bits);
    }
};

template <class T>
    requires std::is_enum_v<T>
struct Codec<T> {
    using Number = std::make_unsigned_t<std::underlying_type_t<T>>;
    static void write(Writer& out, T value) { out.write(static_cast<Number>(value)); }
    static T read(Reader& in) {
        auto const number = in.read<Number>();
        if (number > static_cast<Number>(T::last)) {
            throw DecodeError("an unknown choice");
        }
        return static_cast<T>(number);
    }
};

template <>
struct Codec<Duration> {
    /// Some thousands of years. Sums of a few decoded times cannot overflow.
    static constexpr std::int64_t limit = std::int64_t{1} << 48;
    static void write(Writer& out, Duration value) { out.write(std::int64_t{value.count()}); }
    static Duration read(Reader& in) {
        auto const count = in.read<std::int64_t>();
        if (count < -limit || count > limit) {
            throw DecodeError("a time is out of range");
        }
        return Duration(count);
    }
};

template <>
struct Codec<Instant> {
    static void write(Writer& out, Instant value) { out.write(value.time_since_epoch()); }
    static Instant read(Reader& in) { return Instant(in.read<Duration>()); }
};

template <class T>
concept ByteString = std::same_as<T, Bytes> || std::same_as<T, SecretBytes> || std::same_as<T, std::string>;

template <ByteString T>
struct Codec<T> {
    static void write(Writer& out, T const& value) {
        out.write(static_cast<std::uint32_t>(value.size()));
        out.append({reinterpret_cast<std::uint8_t const*>(value.data()), value.size()});
    }
    static T read(Reader& in) {
        auto const raw = in.take(in.read<std::uint32_t>());
        return T(raw.begin(), raw.end());
    }
};

template <class T, std::size_t Limit>
struct ListCodec {
    static void write(Writer& out, std::vector<T> const& items) {
        out.write(static_cast<std::uint32_t>(items.size()));
        for (T const& item : items) {
            out.write(item);
        }
    }
    static std::vector<T> read(Reader& in) {
        std::vector<T> items;
        for (auto count = in.read_count(Limit); count > 0; --count) {
            items.push_back(in.read<T>());
        }
        return items;
    }
};

template <class T>
    requires(!std::same_as<T, std::uint8_t>)
struct Codec<std::vector<T>> : ListCodec<T, max_list_items> {};

template <class T, std::size_t Limit>
struct Codec<BoundedList<T, Limit>> : ListCodec<T, Limit> {};

template <class T, std::size_t Size>
struct Codec<std::array<T, Size>> {
    static void write(Writer& out, std::array<T, Size> const& items) {
        if constexpr (std::same_as<T, std::uint8_t>) {
            out.append(items);
        } else {
            std::ranges::for_each(items, [&](T const& item) { out.write(item); });
        }
    }
    static std::array<T, Size> read(Reader& in) {
        std::array<T, Size> items{};
        if constexpr (std::same_as<T, std::uint8_t>) {
            std::ranges::copy(in.take(Size), items.begin());
        } else {
            std::ranges::generate(items, [&] { return in.read<T>(); });
        }
        return items;
    }
};

template <class T>
struct Codec<std::optional<T>> {
    static void write(Writer& out, std::optional<T> const& value) {
        out.write(value.has_value());
        if (value) {
            out.write(*value);
        }
    }
    static std::optional<T> read(Reader& in) { return in.read<bool>() ? std::optional<T>(in.read<T>()) : std::nullopt; }
};

template <class... T>
struct Codec<std::variant<T...>> {
    using Variant = std::variant<T...>;
    static void write(Writer& out, Variant const& value) {
        out.write(static_cast<std::uint8_t>(value.index()));
        std::visit([&](auto const& chosen) { out.write(chosen); }, value);
    }
    static Variant read(Reader& in) {
        constexpr std::array readers{&read_as<T>...};
        return readers[in.read_index(sizeof...(T))](in);
    }
    template <class Chosen>
    static Variant read_as(Reader& in) {
        return in.read<Chosen>();
    }
};

template <class T>
    requires requires(T& value) { T::fields(value); }
struct Codec<T> {
    static void write(Writer& out, T const& value) {
        std::apply([&](auto const&... field) { out.write(field...); }, T::fields(value));
    }
    static T read(Reader& in) {
        T value{};
        std::apply([&]<class... Field>(Field&... field) { ((field = in.read<Field>()), ...); }, T::fields(value));
        return value;
    }
};

/// Throws the reason why a type whose format is at version `ours` cannot be read from version `found`.
[[noreturn]] void refuse_version(FormatVersion found, FormatVersion ours);

/// A value as a whole record or message, which has a version.
template <class T>
struct Format {
    static FormatVersion version(T const& /*value*/) { return format_version_of<T>; }
    static T read(Reader& in, FormatVersion version) {
        if (version == format_version_of<T>) {
            return in.read<T>();
        }
        if constexpr (requires { typename T::Previous; }) {
            if (version < format_version_of<T>) {
                return T::upgrade(Format<typename T::Previous>::read(in, version));
            }
        }
        refuse_version(version, format_version_of<T>);
    }
};

template <class... T>
struct Format<std::variant<T...>> {
    using Variant = std::variant<T...>;
    static FormatVersion version(Variant const& value) {
        return std::visit([]<class Chosen>(Chosen const& chosen) { return Format<Chosen>::version(chosen); }, value);
    }
    static Variant read(Reader& in, FormatVersion version) {
        constexpr std::array readers{&read_as<T>...};
        return readers[in.read_index(sizeof...(T))](in, version);
    }
    template <class Chosen>
    static Variant read_as(Reader& in, FormatVersion version) {
        return Format<Chosen>::read(in, version);
    }
};

/// For values that hold secrets.
template <class T>
[[nodiscard]] SecretBytes encode_secret(T const& value) {
    Writer out;
    out.write(Format<T>::version(value), value);
    return std::move(out).take();
}

template <class T>
[[nodiscard]] Bytes encode(T const& value) {
    return to_bytes(encode_secret(value));
}

/// The error is `incompatible` for a version or a variant's alternative that this build does not know.
template <class T>
[[nodiscard]] Result<T> decode(ByteView input) {
    try {
        Reader in(input);
        T value = Format<T>::read(in, in.read_version());
        in.expect_end();
        return value;
    } catch (VersionError const& error) {
        return fail_as_incompatible("{}", error.what());
    } catch (DecodeError const& error) {
        return fail("malformed data: {}", error.what());
    }
}

} // namespace quid
