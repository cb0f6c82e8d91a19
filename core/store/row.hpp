// How values are kept in SQL. Integers, enums and times are integers, strings are text, and byte types are blobs as
// they stand. Any other value is a blob in the canonical encoding. An empty optional is NULL.
#pragma once

#include "quid/base/codec.hpp"

namespace quid::store {

template <class T>
concept RawBytes = std::convertible_to<T const&, ByteView>;

/// What is stored is not what was written. The Database adds the store's name, and the way out.
struct Damage : Failure {
    explicit Damage(std::string cause) : Failure({std::move(cause), ErrorKind::ours}) {}
};

struct Cell {
    enum class Kind : std::uint8_t { null, integer, text, blob };

    Kind kind = Kind::null;
    std::int64_t integer = 0;
    /// Borrowed bytes, or else `owned` ones.
    ByteView borrowed;
    SecretBytes owned;

    [[nodiscard]] ByteView bytes() const { return owned.empty() ? borrowed : ByteView(owned); }

    /// The cell may borrow from `value`.
    template <class T>
    [[nodiscard]] static Cell of(T const& value) {
        if constexpr (requires { value.has_value(); }) {
            return value ? of(*value) : Cell{};
        } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
            return {Kind::integer, static_cast<std::int64_t>(value)};
        } else if constexpr (std::same_as<T, Duration>) {
            return of(value.count());
        } else if constexpr (std::same_as<T, Instant>) {
            return of(value.time_since_epoch());
        } else if constexpr (std::convertible_to<T const&, std::string_view>) {
            return {Kind::text, 0, as_bytes(value)};
        } else if constexpr (RawBytes<T>) {
            return {Kind::blob, 0, value};
        } else {
            return {Kind::blob, 0, {}, encode_secret(value)};
        }
    }
};

/// One row of a query, valid until the next.
struct Row {
    std::span<Cell const> cells;

    template <class T>
    [[nodiscard]] T get(int column) const {
        auto const& cell = cells[column];
        if constexpr (requires(T value) { value.has_value(); }) {
            return cell.kind == Cell::Kind::null ? T() : T(get<typename T::value_type>(column));
        } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
            return static_cast<T>(cell.integer);
        } else if constexpr (std::same_as<T, Duration> || std::same_as<T, Instant>) {
            return T(Duration(cell.integer));
        } else if constexpr (ByteString<T>) {
            return T(cell.bytes().begin(), cell.bytes().end());
        } else if constexpr (RawBytes<T> && requires(T value) { value.bytes.clear(); }) {
            return T{get<decltype(T::bytes)>(column)};
        } else if constexpr (RawBytes<T>) {
            T value;
            if (cell.bytes().size() != value.bytes.size()) {
                throw Damage("a stored value has the wrong size");
            }
            std::ranges::copy(cell.bytes(), value.bytes.begin());
            return value;
        } else {
            auto value = decode<T>(cell.bytes());
            if (!value) {
                throw Damage(value.error().message);
            }
            return std::move(*value);
        }
    }

    /// Reads the first columns, in order.
    template <class... T>
    void read(T&... values) const {
        int column = 0;
        ((values = get<T>(column++)), ...);
    }
};

} // namespace quid::store
