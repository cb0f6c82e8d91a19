#pragma once

#include "quid/base/hash.hpp"
#include "quid/base/time.hpp"

#include <filesystem>
#include <map>
#include <mutex>

namespace quid::web {

/// A browser sends its cookies to every port of a host, so another program there may learn one. The token lies in the
/// page's own storage, which is apart for each port but open to scripts. A request needs both.
struct SessionKeys {
    std::string cookie;
    std::string token;
};

/// The browsers that are logged in. A file keeps digests of their keys over a restart.
class Sessions {
public:
    static constexpr std::size_t most = 100;

    /// The file's sessions end if they began under another `login`, or if it cannot be read.
    Sessions(std::filesystem::path file, std::string_view login);

    /// Past the `most`, the session with the least time left ends. On a full disk the new one lasts until a restart.
    [[nodiscard]] SessionKeys open(Instant now, Duration life);
    [[nodiscard]] bool is_open(SessionKeys const& keys, Instant now) const;
    void close(SessionKeys const& keys);

private:
    void save();

    std::filesystem::path file_;
    std::string login_;
    /// Held while the disk works, which `mutex_` never is.
    std::mutex saving_;
    mutable std::mutex mutex_;
    std::map<std::string, Instant> ends_;
};

} // namespace quid::web
