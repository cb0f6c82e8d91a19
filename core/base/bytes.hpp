#pragma once

#include "quid/base/result.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace quid {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<std::uint8_t const>;
using MutableByteView = std::span<std::uint8_t>;

/// Overwrites memory in a way that the optimiser cannot drop.
void wipe(void* memory, std::size_t size) noexcept;

template <class T>
struct WipingAllocator {
    using value_type = T;

    WipingAllocator() = default;
    template <class U>
    WipingAllocator(WipingAllocator<U> const& /*other*/) noexcept {}

    T* allocate(std::size_t count) { return std::allocator<T>().allocate(count); }
    void deallocate(T* memory, std::size_t count) noexcept {
        wipe(memory, count * sizeof(T));
        std::allocator<T>().deallocate(memory, count);
    }
    bool operator==(WipingAllocator const&) const = default;
};

/// Bytes that are wiped when they are freed.
using SecretBytes = std::vector<std::uint8_t, WipingAllocator<std::uint8_t>>;

/// A public value of a fixed size. `Tag` makes each protocol value a type of its own.
template <class Tag, std::size_t Size = 32>
struct FixedBytes {
    std::array<std::uint8_t, Size> bytes{};

    operator ByteView() const { return bytes; }
    auto operator<=>(FixedBytes const&) const = default;
    static auto fields(auto& self) { return std::tie(self.bytes); }
};

/// A secret of a fixed size, wiped when it goes. It cannot be compared or printed.
template <class Tag, std::size_t Size = 32>
struct FixedSecret {
    std::array<std::uint8_t, Size> bytes{};

    ~FixedSecret() { wipe(bytes.data(), Size); }
    operator ByteView() const { return bytes; }
    static auto fields(auto& self) { return std::tie(self.bytes); }
};

/// An encoded value that one layer makes and reads, and that the others only carry.
template <class Tag, class Storage = Bytes>
struct Opaque {
    Storage bytes;

    operator ByteView() const { return bytes; }
    static auto fields(auto& self) { return std::tie(self.bytes); }
};

[[nodiscard]] inline ByteView as_bytes(std::string_view text) {
    return {reinterpret_cast<std::uint8_t const*>(text.data()), text.size()};
}

[[nodiscard]] inline std::string_view as_text(ByteView bytes) {
    return {reinterpret_cast<char const*>(bytes.data()), bytes.size()};
}

[[nodiscard]] inline Bytes to_bytes(ByteView view) {
    return {view.begin(), view.end()};
}

/// Takes the same time wherever the first difference is.
[[nodiscard]] bool equal_secrets(ByteView a, ByteView b);

[[nodiscard]] std::string to_hex(ByteView bytes);
/// Accepts either letter case.
[[nodiscard]] Result<Bytes> from_hex(std::string_view text);

} // namespace quid
