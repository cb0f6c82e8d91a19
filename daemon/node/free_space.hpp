#pragma once

#include <cstdint>
#include <filesystem>
#include <future>

namespace quid::node {

/// Of the nearest folder that exists: the download folder is made with the first torrent. It waits for the drive.
[[nodiscard]] std::filesystem::space_info space_near(std::filesystem::path folder);

/// The free space in the download folder, which comes with the settings. Clients ask for those all the time, so it
/// waits only a moment for the drive, and then gives the last figure that it had. Any thread may use it.
class SpaceGauge {
public:
    /// Below zero if it is not known.
    [[nodiscard]] std::int64_t available(std::filesystem::path const& folder);

private:
    std::mutex mutex_;
    std::future<std::int64_t> reading_;
    std::int64_t last_ = -1;
};

} // namespace quid::node
