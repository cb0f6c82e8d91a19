#pragma once

#include "quid/base/text.hpp"
#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"

#include <libtorrent/entry.hpp>

namespace quid::test {

using Catch::Matchers::Contains;
using Path = std::filesystem::path;

constexpr int sample_piece_size = 32 << 10;

struct Sample {
    Path torrent;
    std::string hash;
};

enum class SampleKind { v1, v2, hybrid, of_private_tracker };

/// A torrent of a file or folder. It is saved beside the folder that holds the data.
Sample make_sample(Path const& data, SampleKind kind = SampleKind::v1);
/// The files a, b and c, of 3 pieces, of 5 and a half, and of a little over 2.
Path write_album(Path const& folder);
[[nodiscard]] std::string bencoded(lt::entry const& entry);
/// Changes a byte, as a failing disk would: only hashing can tell.
void spoil_unseen(Path const& file, std::size_t offset);
/// Everything in the folder, with its contents and date.
[[nodiscard]] std::map<std::string, std::string> state_of(Path const& folder);

/// The fields of a torrent, once its files have been looked at.
[[nodiscard]] Json settled(Daemon const& daemon, Sample const& sample);
/// Requires these values among the fields.
void require_fields(Json const& torrent, Json const& expected);
/// A torrent's line in the report of `quid import --json`.
[[nodiscard]] Json line_of(Json const& report, Sample const& sample);
/// Has it fetch the rest from a seeder of what lies in `folder`.
void finish_download(Daemon const& daemon, Sample const& sample, Path const& folder);

} // namespace quid::test
