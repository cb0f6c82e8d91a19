// A running torrent's reads and writes. It touches only the files that its owner holds, and creates only new ones.
#pragma once

#include "quid/daemon/node/files/drive.hpp"
#include "quid/daemon/node/files/owner.hpp"
#include "quid/daemon/node/files/part_file.hpp"
#include "quid/daemon/node/files/trouble.hpp"
#include "quid/p2p/plugin/fresh_hashes.hpp"

#include <atomic>

namespace quid::node {

/// A torrent with more is looked over in turns. A file is also looked at whenever it is opened.
constexpr int files_per_patrol = 64;

/// Why a read or write failed.
struct AccessError {
    /// An errno. ECANCELED means that the access has ended, and ENOENT that the data was never written.
    int number = 0;
    int file = 0;
};

/// The files are not as they were surveyed, so the access has ended.
struct Disturbance {
    /// If a file has turned out not to hold the torrent's bytes.
    std::optional<std::pair<int, Mismatch>> mismatch;
    /// If it showed as a failed system call.
    std::string failure;
};

/// Call it from the jobs of its queue, except where it says otherwise.
class FileAccess {
public:
    using OnDisturbance = std::function<void(Disturbance const&)>;

    struct Parts {
        Layout layout;
        std::shared_ptr<FileOwner> owner;
        DriveQueue queue;
        /// Tells the folder from the bare mount point that may take its place.
        Stamp folder;
        PartIndex part_index;
        std::vector<bool> wanted;
        OnDisturbance on_disturbance;
        /// It forgets the pieces of each file that it has written, or finds touched.
        std::shared_ptr<p2p::FreshHashes> fresh_hashes = std::make_shared<p2p::FreshHashes>();
    };
    explicit FileAccess(Parts parts);

    // Any thread may call these.
    [[nodiscard]] DriveQueue const& queue() const { return queue_; }
    [[nodiscard]] Layout const& layout() const { return layout_; }
    [[nodiscard]] std::shared_ptr<p2p::FreshHashes> const& fresh_hashes() const { return fresh_hashes_; }
    [[nodiscard]] bool has_ended() const { return has_ended_; }
    [[nodiscard]] bool holds_any_file() const;
    /// False also once a read or a patrol has found the file touched. It does not wait for the drive.
    [[nodiscard]] bool may_overwrite(int file) const;
    /// A file that is to be wanted must have been surveyed as such, or be held.
    void set_wanted(std::vector<bool> wanted);
    /// The reads and writes that have not begun will fail.
    void end() { has_ended_ = true; }

    [[nodiscard]] std::optional<AccessError> read(int piece, int offset, std::span<char> buffer);
    /// Whole blocks, of which the last may be short.
    [[nodiscard]] std::optional<AccessError> write(int piece, int offset, std::span<char const> data);

    // The jobs of these must run alone.
    /// Makes the wanted files that need no download: empty ones, links, and those that begin in the part file.
    [[nodiscard]] std::optional<AccessError> create_due_files();
    /// Looks at the files in use and at some of the others, for changes that are not ours.
    void patrol();
    /// Closes the files and takes their stamps. From then on, any change to them counts as another program's.
    void rest();
    /// All wanted pieces are right, which proves the files that were borrowed or unproven for want of a check.
    void complete();

private:
    using Open = std::shared_ptr<Descriptor const>;

    template <class Work>
    std::optional<AccessError> guarded(int const& file, Work work);
    [[noreturn]] void disturb(Disturbance const& disturbance = {});
    [[nodiscard]] Folder open_folder();
    [[nodiscard]] Open open(int file, bool writable);
    void notice_touch(int file, Holding const& holding, Stamp const& stamp);
    [[nodiscard]] bool is_wanted(int file) const;
    [[nodiscard]] std::optional<std::int64_t> offset_in_parts(int piece) const;
    [[nodiscard]] std::vector<int> pieces_in_parts(int file) const;

    void create(int file);
    [[nodiscard]] std::int64_t make_room_in_parts(int piece);
    /// Whether nothing but files of our own making lies there, or will.
    [[nodiscard]] bool is_ours_alone(int piece, int offset, std::size_t size) const;
    [[nodiscard]] std::optional<AccessError> write_at_once(int piece, int offset, std::span<char const> data);
    void write_to(int file, std::int64_t offset, std::span<char const> data, bool is_own_block);
    void take_stamps(std::set<int> const& files);

    Layout layout_;
    std::shared_ptr<FileOwner> owner_;
    DriveQueue queue_;
    Stamp folder_;
    OnDisturbance on_disturbance_;
    std::shared_ptr<p2p::FreshHashes> fresh_hashes_;
    std::atomic<bool> has_ended_ = false;

    mutable std::mutex mutex_;
    PartIndex part_index_;
    std::vector<bool> wanted_;
    /// The latest stamps of the files that were touched since their holdings were stamped.
    std::map<int, Stamp> touched_;

    // Only writes and jobs that run alone use these.
    /// The files that are marked as being written, and those of them that were written since the last patrol.
    std::set<int> being_written_;
    std::set<int> lately_written_;
    /// The blocks that we wrote to adopted files. We may write them again, as we must after a peer sent a bad one.
    std::vector<bool> own_blocks_;
    int next_patrolled_ = 0;
};

} // namespace quid::node
