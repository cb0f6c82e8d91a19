#pragma once

#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

using Catch::Matchers::Contains;
using Path = std::filesystem::path;

constexpr std::size_t piece = 16 << 10;

/// Bytes that follow from the seed, with no zero among them.
[[nodiscard]] std::string noise(int seed, std::size_t size);
/// Writes into the file, which keeps its inode.
void overwrite(Path const& file, std::size_t offset, std::string_view bytes);
/// The paths of the files in a folder.
[[nodiscard]] std::vector<std::string> files_in(Path const& folder);
/// Requires exit status 1, and for this reason.
void require_refusal(Outcome const& outcome, std::string const& reason);
/// The wrapper that starts a daemon with the library of tests/faults.
[[nodiscard]] CommandLine with_faults(std::string const& variable, Path const& file);

/// A folder on another file system than the temporary one.
class FolderInMemory {
public:
    FolderInMemory() { REQUIRE(mkdtemp(path_.data()) != nullptr); }
    FolderInMemory(FolderInMemory const&) = delete;
    FolderInMemory& operator=(FolderInMemory const&) = delete;
    ~FolderInMemory() { std::filesystem::remove_all(path_); }

    [[nodiscard]] Path path() const { return path_; }

private:
    std::string path_ = "/dev/shm/quid-test-XXXXXX";
};

/// A daemon that seeds for free, and one that downloads.
struct Pair {
    Daemon seeder;
    Daemon user;
    int offers = 0;

    /// Makes a torrent of the files, whose paths all begin with the same name. Its pieces have the size `piece`.
    Path offer(std::map<std::string, std::string> const& files, CommandLine options = {});
    /// Adds it for the user, and does not wait.
    void fetch(Path const& torrent, CommandLine const& options = {}) const;
    void await_seeding(int id) const { user.await(id, "state", "seeding"); }
    [[nodiscard]] Path operator/(Path const& name) const { return user.downloads() / name; }
};

} // namespace quid::test
