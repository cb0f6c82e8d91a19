// Known answers: the lines "name = hex" of every file *.vec in the releases' folders.
#pragma once

#include "quid/base/codec.hpp"
#include "quid/tests/support/catch.hpp"

#include <functional>

namespace quid::test {

[[nodiscard]] bool has_vector(std::string const& name);

/// If there is no such vector, the test fails, and a line with what `make` returns goes to ./new.vec.
Bytes known_bytes(std::string const& name, std::function<Bytes()> const& make);

/// For what comes out the same each time.
void check_known(std::string const& name, ByteView computed);

/// For what is random, such as a proof: returns the one that the release made, for the caller to verify.
template <class Make>
auto known(std::string const& name, Make const& make) {
    INFO(name);
    return must(decode<decltype(make())>(known_bytes(name, [&] { return encode(make()); })));
}

/// A fixed input, whose bytes count up from `first`.
template <class T>
[[nodiscard]] T counting_from(std::uint8_t first) {
    T value;
    std::ranges::generate(value.bytes, [&] { return first++; });
    return value;
}

/// The text of each .cpp and .hpp file below these folders of the project.
[[nodiscard]] std::vector<std::string> sources_in(std::vector<std::string> const& folders);

} // namespace quid::test
