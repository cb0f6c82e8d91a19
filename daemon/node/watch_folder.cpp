#include "quid/daemon/node/watch_folder.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/torrents/library.hpp"

#include <spdlog/spdlog.h>

namespace quid::node {

WatchFolder::WatchFolder(Library& library)
    : library_(library), thread_([this](std::stop_token const& stop) {
          std::mutex unshared;
          std::unique_lock lock(unshared);
          std::condition_variable_any pause;
          while (!pause.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
              try {
                  scan(library_.watch_dir());
              } catch (std::runtime_error const& error) {
                  if (std::exchange(last_complaint_, error.what()) != last_complaint_) {
                      spdlog::warn("Watch folder: {}", last_complaint_);
                  }
              }
          }
      }) {}

/// A file is read once it has stayed the same for a second. One that is still unfinished then fails to parse, and is
/// read again when it grows.
void WatchFolder::scan(std::filesystem::path const& folder) {
    if (folder.empty()) {
        return;
    }
    std::map<std::filesystem::path, Sighting> seen;
    for (auto const& entry : std::filesystem::directory_iterator(folder)) {
        auto const name = lower_case(entry.path().filename().string());
        std::error_code gone;
        if (name.starts_with('.') || !(name.ends_with(".torrent") || name.ends_with(".magnet")) ||
            !entry.is_regular_file(gone)) {
            continue;
        }
        Sighting now{entry.file_size(gone), entry.last_write_time(gone)};
        if (auto const old = seen_.find(entry.path());
            old != seen_.end() && old->second.size == now.size && old->second.modified == now.modified) {
            if (!old->second.tried && now.size > 0) {
                take(entry.path());
            }
            now.tried = true;
        }
        seen[entry.path()] = now;
    }
    seen_ = std::move(seen);
}

void WatchFolder::take(std::filesystem::path const& file) {
    auto source = read_source(file);
    if (!source) {
        spdlog::warn("Watch folder: {}", source.error().message);
        return;
    }
    or_throw(library_.add(std::move(*source), [](Torrent const&, Record&) {}));
    std::error_code error;
    rename(file, file.string() + ".added", error);
    if (error) {
        spdlog::warn("Watch folder: cannot rename {}: {}", file.string(), error.message());
    }
}

} // namespace quid::node
