#include "quid/daemon/node/free_space.hpp"

namespace quid::node {

std::filesystem::space_info space_near(std::filesystem::path folder) {
    std::error_code error;
    while (!exists(folder, error) && folder.has_relative_path()) {
        folder = folder.parent_path();
    }
    return space(folder, error);
}

std::int64_t SpaceGauge::available(std::filesystem::path const& folder) {
    std::scoped_lock const lock(mutex_);
    auto const take_reading = [&](std::chrono::milliseconds patience) {
        if (reading_.valid() && reading_.wait_for(patience) == std::future_status::ready) {
            last_ = reading_.get();
        }
    };
    take_reading({});
    if (!reading_.valid()) {
        reading_ = std::async(std::launch::async,
                              [folder] { return static_cast<std::int64_t>(space_near(folder).available); });
        take_reading(std::chrono::milliseconds(500));
    }
    return last_;
}

} // namespace quid::node
