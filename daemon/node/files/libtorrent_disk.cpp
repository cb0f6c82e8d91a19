#include "quid/daemon/node/files/libtorrent_disk.hpp"

#include "quid/daemon/node/files/piece_jobs.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <libtorrent/disk_interface.hpp>
#include <libtorrent/disk_observer.hpp>
#include <libtorrent/hasher.hpp>
#include <libtorrent/peer_request.hpp>
#include <libtorrent/torrent_handle.hpp>
#include <libtorrent/torrent_info.hpp>
#include <libtorrent/torrent_status.hpp>

namespace quid::node {
namespace {

/// Past this, a torrent's peers are not read from until half of it is written.
constexpr int most_unwritten_bytes = 4 << 20;

lt::storage_error storage_error_of(std::optional<AccessError> const& error, FileAccess const* files,
                                   lt::operation_t operation) {
    if (!error) {
        return {};
    }
    // libtorrent takes this one for no fault of the disk.
    auto const code = error->number == ECANCELED ? lt::error_code(boost::asio::error::operation_aborted)
                                                 : lt::error_code(error->number, lt::system_category());
    bool const in_parts = files != nullptr && error->file == files->layout().part_file();
    return {code, in_parts ? lt::torrent_status::error_file_partfile : lt::file_index_t(error->file), operation};
}

} // namespace

/// libtorrent's request for the hashes of a piece.
struct HashRequest {
    WantedHashes wanted;
    bool is_full_check = false;
    std::function<void(lt::piece_index_t, lt::sha1_hash const&, lt::storage_error const&)> handler;

    std::optional<AccessError> read(FileAccess& files) {
        auto error = hash_from_files(files, wanted);
        // A paid piece that was never written is simply wrong. Only a full check knows what to do with ENOENT.
        if (error && error->number == ENOENT && !is_full_check) {
            std::ranges::fill(wanted.blocks, lt::sha256_hash::max());
            error.reset();
        }
        return error;
    }

    void answer(lt::storage_error const& error) {
        std::exchange(handler, nullptr)(lt::piece_index_t(wanted.piece), wanted.whole.value_or(lt::sha1_hash()), error);
    }
};

/// What libtorrent asks of the disk within one `add_piece`.
struct Addition {
    std::vector<std::function<void(lt::storage_error const&)>> on_blocks_written;
    std::optional<HashRequest> hashing;
    lt::storage_error hashing_error;
};

/// Runs on libtorrent's network thread, where each handler is called and destroyed too.
class LibtorrentDisk::Backend final : public lt::disk_interface {
public:
    using Checked = std::function<void(lt::status_t, lt::storage_error const&)>;
    using Priorities = lt::aux::vector<lt::download_priority_t, lt::file_index_t>;

    explicit Backend(lt::io_context& context) : network(context) {}

    void give_files(lt::sha1_hash const& hash, std::shared_ptr<FileAccess> files, Pieces pieces) {
        if (auto const entry = awaiting_files_.extract(hash)) {
            auto& storage = storages_.at(entry.mapped());
            storage.files = std::move(files);
            if (storage.first_check) {
                check(entry.mapped(), pieces, std::exchange(storage.first_check, nullptr));
            }
        }
    }

    void read_piece(std::shared_ptr<FileAccess> const& files, int piece, std::span<char> buffer,
                    std::function<void()> use, std::function<void()> done) {
        run(
            files, JobKind::read, lt::operation_t::file_read,
            [piece, buffer, use = std::move(use)](FileAccess& access) {
                auto const error = access.read(piece, 0, buffer);
                if (!error) {
                    use();
                }
                return error;
            },
            [done = std::move(done)](lt::storage_error const&) { done(); });
    }

    /// libtorrent takes the piece block by block, and here all its requests become one job.
    void add_piece(lt::torrent_handle const& torrent, std::shared_ptr<FileAccess> const& files,
                   p2p::PieceFiles::Checked piece) {
        auto const addition = addition_ = std::make_shared<Addition>();
        try {
            // It only passes the data on, to `async_write`.
            torrent.add_piece(lt::piece_index_t(static_cast<int>(piece.facts.index)),
                              reinterpret_cast<char const*>(piece.ciphertext.data()));
        } catch (lt::system_error const&) { // NOLINT(bugprone-empty-catch): the torrent has just left the session.
        }
        addition_.reset();
        if (addition->on_blocks_written.empty()) {
            return;
        }
        run(
            files, JobKind::write, lt::operation_t::file_write,
            [addition, piece = std::move(piece)](FileAccess& access) {
                auto const error = decrypt_into_files(access, piece);
                if (auto& hashing = addition->hashing;
                    hashing && (error || !take_known_hashes(access.layout(), piece, hashing->wanted))) {
                    addition->hashing_error =
                        storage_error_of(hashing->read(access), &access, lt::operation_t::file_read);
                }
                return error;
            },
            [addition](lt::storage_error const& error) {
                for (auto const& handler : std::exchange(addition->on_blocks_written, {})) {
                    handler(error);
                }
                if (addition->hashing) {
                    addition->hashing->answer(addition->hashing_error);
                }
            });
    }

    lt::storage_holder new_torrent(lt::storage_params const& params, std::shared_ptr<void> const&) override {
        auto const index = next_index_++;
        storages_[index].hash = params.info_hash;
        storages_[index].is_nowhere = params.path == nowhere;
        awaiting_files_[params.info_hash] = index;
        return {index, *this};
    }

    void remove_torrent(lt::storage_index_t index) override {
        auto const removed = storages_.extract(index);
        if (auto const entry = awaiting_files_.find(removed.mapped().hash);
            entry != awaiting_files_.end() && entry->second == index) {
            awaiting_files_.erase(entry);
        }
    }

    /// It ignores the links that libtorrent would make to the files of "similar" torrents, which may be for sale.
    void async_check_files(lt::storage_index_t index, lt::add_torrent_params const* /*resume_data*/,
                           lt::aux::vector<std::string, lt::file_index_t> /*links*/, Checked handler) override {
        if (auto& storage = storages_.at(index); storage.is_nowhere) {
            post(network, [handler = std::move(handler)] { handler(lt::status_t::no_error, {}); });
        } else if (!storage.files) {
            storage.first_check = std::move(handler);
        } else {
            check(index, Pieces::to_be_checked, std::move(handler));
        }
    }

    void async_read(lt::storage_index_t index, lt::peer_request const& request,
                    std::function<void(lt::disk_buffer_holder, lt::storage_error const&)> handler,
                    lt::disk_job_flags_t /*flags*/) override {
        static Buffers buffers;
        auto buffer = std::make_shared<lt::disk_buffer_holder>(buffers, new char[request.length], request.length);
        run(
            index, JobKind::read, lt::operation_t::file_read,
            [request, bytes = buffer->data()](FileAccess& files) {
                return files.read(static_cast<int>(request.piece), request.start,
                                  {bytes, static_cast<std::size_t>(request.length)});
            },
            [buffer, handler = std::move(handler)](lt::storage_error const& error) {
                handler(std::move(*buffer), error);
            });
    }

    bool async_write(lt::storage_index_t index, lt::peer_request const& request, char const* data,
                     std::shared_ptr<lt::disk_observer> observer, std::function<void(lt::storage_error const&)> handler,
                     lt::disk_job_flags_t /*flags*/) override {
        if (addition_) {
            addition_->on_blocks_written.push_back(std::move(handler));
            return false;
        }
        run(
            index, JobKind::write, lt::operation_t::file_write,
            [request, bytes = std::string(data, request.length)](FileAccess& files) {
                return files.write(static_cast<int>(request.piece), request.start, bytes);
            },
            [this, index, size = request.length, handler = std::move(handler)](lt::storage_error const& error) {
                handler(error);
                count_written(index, size);
            });
        if (!storages_.contains(index)) {
            return false;
        }
        auto& storage = storages_.at(index);
        storage.unwritten_bytes += request.length;
        bool const is_full = storage.unwritten_bytes > most_unwritten_bytes;
        if (is_full && observer) {
            storage.held_back.push_back(observer);
        }
        return is_full;
    }

    void async_hash(
        lt::storage_index_t index, lt::piece_index_t piece, lt::span<lt::sha256_hash> blocks,
        lt::disk_job_flags_t flags,
        std::function<void(lt::piece_index_t, lt::sha1_hash const&, lt::storage_error const&)> handler) override {
        HashRequest asked{{static_cast<int>(piece),
                           flags & v1_hash ? std::optional(lt::sha1_hash()) : std::nullopt,
                           {blocks.data(), static_cast<std::size_t>(blocks.size())}},
                          static_cast<bool>(flags & volatile_read),
                          std::move(handler)};
        if (addition_) {
            addition_->hashing = std::move(asked);
            return;
        }
        auto const request = std::make_shared<HashRequest>(std::move(asked));
        run(
            index, JobKind::read, lt::operation_t::file_read,
            [request](FileAccess& files) { return request->read(files); },
            [request](lt::storage_error const& error) { request->answer(error); });
    }

    void async_hash2(
        lt::storage_index_t index, lt::piece_index_t piece, int offset, lt::disk_job_flags_t /*flags*/,
        std::function<void(lt::piece_index_t, lt::sha256_hash const&, lt::storage_error const&)> handler) override {
        auto const hash = std::make_shared<lt::sha256_hash>();
        run(
            index, JobKind::read, lt::operation_t::file_read,
            [=](FileAccess& files) {
                auto const rest = files.layout().info->orig_files().piece_size2(piece) - offset;
                std::vector<char> block(std::clamp(rest, 0, lt::default_block_size));
                auto const error = files.read(static_cast<int>(piece), offset, block);
                *hash = lt::hasher256(block).final();
                return error;
            },
            [=, handler = std::move(handler)](lt::storage_error const& error) { handler(piece, *hash, error); });
    }

    void async_clear_piece(lt::storage_index_t index, lt::piece_index_t piece,
                           std::function<void(lt::piece_index_t)> handler) override {
        after_earlier_jobs(index, [](FileAccess&) {}, [piece, handler = std::move(handler)] { handler(piece); });
    }

    void async_release_files(lt::storage_index_t index, std::function<void()> handler) override {
        after_earlier_jobs(index, [](FileAccess&) {}, std::move(handler));
    }

    /// libtorrent calls it on pausing too.
    void async_stop_torrent(lt::storage_index_t index, std::function<void()> handler) override {
        after_earlier_jobs(index, [](FileAccess& files) { files.rest(); }, std::move(handler));
    }

    /// FileAccess is told of the wanted files directly.
    void async_set_file_priority(lt::storage_index_t /*index*/, Priorities priorities,
                                 std::function<void(lt::storage_error const&, Priorities)> handler) override {
        post(network, [priorities = std::move(priorities), handler = std::move(handler)] { handler({}, priorities); });
    }

    // Moving, renaming and deleting are not left to libtorrent.
    void async_move_storage(
        lt::storage_index_t /*index*/, std::string path, lt::move_flags_t /*flags*/,
        std::function<void(lt::status_t, std::string const&, lt::storage_error const&)> handler) override {
        post(network, [=] { handler(lt::status_t::fatal_disk_error, path, refusal()); });
    }
    void async_rename_file(
        lt::storage_index_t /*index*/, lt::file_index_t file, std::string name,
        std::function<void(std::string const&, lt::file_index_t, lt::storage_error const&)> handler) override {
        post(network, [=] { handler(name, file, refusal()); });
    }
    void async_delete_files(lt::storage_index_t /*index*/, lt::remove_flags_t /*options*/,
                            std::function<void(lt::storage_error const&)> handler) override {
        post(network, [=] { handler(refusal()); });
    }

    void abort(bool /*wait*/) override {
        for (auto& [index, storage] : storages_) {
            if (storage.files) {
                storage.files->end();
            }
            // It owns its torrent, which must not outlive the session.
            post(network, [unanswered = std::exchange(storage.first_check, nullptr)] {});
        }
    }

    void update_stats_counters(lt::counters& /*counters*/) const override {}
    [[nodiscard]] std::vector<lt::open_file_state> get_status(lt::storage_index_t /*index*/) const override {
        return {};
    }
    void submit_jobs() override {}
    void settings_updated() override {}

    lt::io_context& network;

private:
    struct Buffers final : lt::buffer_allocator_interface {
        void free_disk_buffer(char* buffer) override { delete[] buffer; }
    };

    struct Storage {
        lt::sha1_hash hash;
        std::shared_ptr<FileAccess> files;
        bool is_nowhere = false;
        Checked first_check;
        int unwritten_bytes = 0;
        std::vector<std::weak_ptr<lt::disk_observer>> held_back;
    };

    static lt::storage_error refusal() { return lt::storage_error(lt::error_code(ENOTSUP, lt::system_category())); }

    /// Runs `work` on the torrent's drive, and then `then` here.
    template <class Work, class Then>
    void run(lt::storage_index_t index, JobKind kind, lt::operation_t operation, Work work, Then then) {
        auto const storage = storages_.find(index);
        run(storage != storages_.end() ? storage->second.files : nullptr, kind, operation, std::move(work),
            std::move(then));
    }

    template <class Work, class Then>
    void run(std::shared_ptr<FileAccess> const& files, JobKind kind, lt::operation_t operation, Work work, Then then) {
        if (!files) {
            post(network, [then = std::move(then), operation] {
                then(storage_error_of(AccessError{ECANCELED}, nullptr, operation));
            });
            return;
        }
        files->queue().run(kind, [files, operation, work = std::move(work), then = std::move(then),
                                  session_waits = make_work_guard(network)]() mutable {
            auto const error = storage_error_of(work(*files), files.get(), operation);
            post(session_waits.get_executor(), [error, handler = std::move(then)] { handler(error); });
        });
    }

    void after_earlier_jobs(lt::storage_index_t index, void (*work)(FileAccess&), std::function<void()> handler) {
        run(
            index, JobKind::alone, lt::operation_t::unknown,
            [work](FileAccess& files) {
                work(files);
                return std::optional<AccessError>();
            },
            [handler = std::move(handler)](lt::storage_error const&) {
                if (handler) {
                    handler();
                }
            });
    }

    void check(lt::storage_index_t index, Pieces pieces, Checked handler) {
        bool const reads_all = pieces == Pieces::to_be_checked && storages_.at(index).files->holds_any_file();
        run(
            index, JobKind::alone, lt::operation_t::file_open,
            [](FileAccess& files) { return files.create_due_files(); },
            [reads_all, handler = std::move(handler)](lt::storage_error const& error) {
                handler(error       ? lt::status_t::fatal_disk_error
                        : reads_all ? lt::status_t::need_full_check
                                    : lt::status_t::no_error,
                        error);
            });
    }

    void count_written(lt::storage_index_t index, int size) {
        auto const storage = storages_.find(index);
        if (storage == storages_.end()) {
            return;
        }
        storage->second.unwritten_bytes -= size;
        if (storage->second.unwritten_bytes > most_unwritten_bytes / 2) {
            return;
        }
        for (auto const& peer : std::exchange(storage->second.held_back, {})) {
            if (auto const observer = peer.lock()) {
                observer->on_disk();
            }
        }
    }

    std::map<lt::storage_index_t, Storage> storages_;
    std::map<lt::sha1_hash, lt::storage_index_t> awaiting_files_;
    lt::storage_index_t next_index_{0};
    /// Set during `add_piece`.
    std::shared_ptr<Addition> addition_;
};

class LibtorrentDisk::TradedPieces final : public p2p::PieceFiles {
public:
    TradedPieces(Backend& backend, std::shared_ptr<FileAccess> files) : backend_(backend), files_(std::move(files)) {}

    p2p::FreshHashes& fresh_hashes() override { return *files_->fresh_hashes(); }

    void read(PieceIndex piece, MutableByteView buffer, std::function<void()> use,
              std::function<void()> done) override {
        backend_.read_piece(files_, static_cast<int>(piece), {reinterpret_cast<char*>(buffer.data()), buffer.size()},
                            std::move(use), std::move(done));
    }

    void add(lt::torrent_handle const& torrent, Checked piece) override {
        backend_.add_piece(torrent, files_, std::move(piece));
    }

private:
    Backend& backend_;
    std::shared_ptr<FileAccess> files_;
};

std::shared_ptr<p2p::PieceFiles> LibtorrentDisk::pieces_in(std::shared_ptr<FileAccess> files) {
    return std::make_shared<TradedPieces>(*backend_, std::move(files));
}

std::unique_ptr<lt::disk_interface> LibtorrentDisk::construct(lt::io_context& network) {
    auto backend = std::make_unique<Backend>(network);
    backend_ = backend.get();
    return backend;
}

void LibtorrentDisk::give_files(lt::sha1_hash const& best_hash, std::shared_ptr<FileAccess> files, Pieces pieces) {
    post(backend_->network, [backend = backend_, best_hash, files = std::move(files), pieces] {
        backend->give_files(best_hash, files, pieces);
    });
}

} // namespace quid::node
