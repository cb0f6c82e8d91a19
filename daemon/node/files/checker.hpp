// The reading part of a survey: it hashes pieces, and notes what each says about the files that it reaches into.
#pragma once

#include "quid/daemon/node/files/owner.hpp"
#include "quid/daemon/node/files/part_file.hpp"
#include "quid/daemon/node/files/piece_hashes.hpp"
#include "quid/daemon/node/files/verdict.hpp"

namespace quid::node {

class Checker {
public:
    struct Source {
        /// Null if the file's bytes are to be taken from the part file.
        std::string const* path = nullptr;
        /// Null unless the file is on trial.
        Evidence* evidence = nullptr;
    };
    using Sources = std::function<Source(int file)>;

    /// All must outlive it.
    Checker(Layout const& layout, Folder const& folder, PartIndex const& parts, PieceHashes& hashes, Sources sources)
        : layout_(layout), folder_(folder), parts_(parts), hashes_(hashes), sources_(std::move(sources)) {}

    /// Whether the piece is there and right. `was_had` says that it once was.
    [[nodiscard]] bool check(int piece, bool was_had);

private:
    struct Part {
        Evidence* evidence = nullptr;
        std::int64_t offset_in_piece = 0;
        std::string_view bytes;
        bool is_cut_short = false;
    };

    [[nodiscard]] std::size_t read(std::string const& path, std::int64_t offset, std::span<char> buffer);
    [[nodiscard]] bool is_hopeless(int file) const;

    Layout const& layout_;
    Folder const& folder_;
    PartIndex const& parts_;
    PieceHashes& hashes_;
    Sources sources_;

    std::vector<char> buffer_;
    std::string open_path_;
    Descriptor open_file_;
    std::map<int, int> wrong_pieces_;
};

} // namespace quid::node
