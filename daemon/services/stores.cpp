#include "quid/daemon/services/stores.hpp"

#include <spdlog/spdlog.h>

namespace quid::services {

std::shared_ptr<OpenStores const> Stores::current() {
    std::scoped_lock const lock(mutex_);
    if (folder_.have_moved(*open_)) {
        open_ = std::make_shared<OpenStores const>(or_throw(folder_.open_stores_to_serve()));
        spdlog::info("Followed the stores to their new place");
    }
    return open_;
}

} // namespace quid::services
