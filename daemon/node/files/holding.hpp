// What is stored about each file that a torrent uses.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>

namespace quid::node {

/// What the file system says of a file. It shows whether anybody has touched the file since.
struct Stamp {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    /// All three in nanoseconds. Some file systems record no birth.
    std::int64_t born = 0;
    std::int64_t modified = 0;
    /// No program can set this one back, but a new mode, name or hard link moves it too.
    std::int64_t touched = 0;
    std::int64_t size = 0;

    /// An inode's number is used again at once, and a device's may change with each boot. The birth settles both.
    [[nodiscard]] auto identity() const {
        return std::pair(inode, born != 0 ? static_cast<std::uint64_t>(born) : device);
    }
    [[nodiscard]] bool is_same_file(Stamp const& other) const { return identity() == other.identity(); }
    /// True also of a faithful copy, and on file systems that number their files anew when they are mounted.
    [[nodiscard]] bool looks_like(Stamp const& other) const { return size == other.size && modified == other.modified; }

    bool operator==(Stamp const&) const = default;
    static auto fields(auto& self) {
        return std::tie(self.device, self.inode, self.born, self.modified, self.touched, self.size);
    }
};

/// What a torrent may do with a file.
enum class Claim : std::uint8_t {
    /// Anything: Quid wrote all that it holds, or the user said to replace it.
    created,
    /// A check showed it to be the torrent's data. It is moved and deleted, but only its gaps are filled in.
    adopted,
    /// Only read it. It is longer than the torrent's file, or no check could tell yet whether it is the same.
    borrowed,
    /// As `adopted`, but it is not deleted: some of its bytes are in pieces that are not right yet, and may be the
    /// user's.
    unproven,
    last = unproven,
};

struct Holding {
    Claim claim = Claim::borrowed;
    Stamp stamp;
    /// Our own writes may have changed its size and date since the stamp was taken.
    bool is_being_written = false;

    [[nodiscard]] bool is_owned() const { return claim == Claim::created || claim == Claim::adopted; }
    /// Whether a file with this stamp is the one that is held, with no sign of another program's writes.
    [[nodiscard]] bool fits(Stamp const& now) const {
        return stamp.is_same_file(now) && (is_being_written || stamp.looks_like(now));
    }

    /// For a file that `fits`. An edit that kept the date may hide behind any touch, so nothing is overwritten after
    /// one.
    [[nodiscard]] Claim claim_on(Stamp const& now) const {
        return claim == Claim::created && !is_being_written && stamp.touched != now.touched ? Claim::adopted : claim;
    }

    bool operator==(Holding const&) const = default;
    static auto fields(auto& self) { return std::tie(self.claim, self.stamp, self.is_being_written); }
};

/// By libtorrent's file index. The index after the last stands for the torrent's part file.
using Holdings = std::map<int, Holding>;

} // namespace quid::node
