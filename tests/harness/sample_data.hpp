#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace quid::test {

/// These make the folders on the way, and return the path.
std::filesystem::path write_text(std::filesystem::path const& file, std::string_view text);
/// Bytes that follow from the file's name and size.
std::filesystem::path write_noise(std::filesystem::path const& file, std::size_t size);
/// Three files of odd sizes, one of them in a subfolder, and an empty one: `sample_folder_size` bytes in all.
std::filesystem::path write_sample_folder(std::filesystem::path const& folder);
constexpr std::int64_t sample_folder_size = 1'000'003;
/// An MP4 of 8 Mbit/s whose index is at its end, made by ffmpeg.
std::filesystem::path write_film(std::filesystem::path const& file, int seconds);
/// Plays one frame of a film in mpv, from that second on. Throws if it shows none.
void play_a_frame(std::string const& link, int second);
/// A copy of a file in `folder` that has only the bytes from `first` to `end`.
void copy_part(std::filesystem::path const& file, std::filesystem::path const& folder, std::size_t first,
               std::size_t end);

[[nodiscard]] std::string read_text(std::filesystem::path const& file);
/// The SHA-256 of each file, by its path within the folder. For a single file, the path is ".".
[[nodiscard]] std::map<std::string, std::string> contents_of(std::filesystem::path const& path);

} // namespace quid::test
