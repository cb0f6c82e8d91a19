#pragma once

#include "quid/base/files.hpp"

#include <algorithm>

namespace quid::test {

/// Whether these bytes stand anywhere in an SQLite store or its log.
///
/// Closing a file drops this process's locks on it, so another process must not use the store while this one has it
/// open too.
[[nodiscard]] inline bool has_trace(std::filesystem::path const& store, ByteView secret) {
    return std::ranges::any_of(std::array{store.string(), store.string() + "-wal"}, [&](std::string const& file) {
        auto const contents = read_file(file, 1 << 30).value_or(Bytes());
        return as_text(contents).find(as_text(secret)) != std::string_view::npos;
    });
}

} // namespace quid::test
