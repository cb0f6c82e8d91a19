// Stands in for libtorrent's disk back end, which would overwrite, cut short and link to any file that a torrent names,
// and whose threads all torrents share. Here libtorrent reaches a torrent's files only through its FileAccess.
#pragma once

#include <libtorrent/fwd.hpp>
#include <libtorrent/io_context.hpp>
#include <libtorrent/sha1_hash.hpp>

#include <memory>

namespace quid::p2p {
class PieceFiles;
}

namespace quid::node {

class FileAccess;

class LibtorrentDisk {
public:
    /// The save path of a torrent that gets no files. It has no piece, and nothing can be written for it.
    static constexpr char const* nowhere = "/dev/null/nowhere";

    /// For session_params::disk_io_constructor.
    [[nodiscard]] std::unique_ptr<lt::disk_interface> construct(lt::io_context& network);

    enum class Pieces { as_in_resume_data, to_be_checked };
    /// A torrent that has its metadata stays in `checking_resume_data` until it is given its files. The session must
    /// still be there.
    void give_files(lt::sha1_hash const& best_hash, std::shared_ptr<FileAccess> files, Pieces pieces);

    /// Trading's way to those files.
    [[nodiscard]] std::shared_ptr<p2p::PieceFiles> pieces_in(std::shared_ptr<FileAccess> files);

private:
    class Backend;
    class TradedPieces;
    Backend* backend_ = nullptr;
};

} // namespace quid::node
