#pragma once

#include "quid/daemon/services/server_folder.hpp"

#include <mutex>

namespace quid::services {

/// A running server's stores, which follow `quid bank migrate`. Safe to share between threads.
class Stores {
public:
    Stores(ServerFolder folder, OpenStores open)
        : folder_(std::move(folder)), open_(std::make_shared<OpenStores const>(std::move(open))) {}

    [[nodiscard]] ServerFolder const& folder() const { return folder_; }

    /// If the stores moved while `work` used them, it runs again on the new ones.
    template <class Work>
    auto use(Work const& work) {
        while (true) {
            auto const open = current();
            auto outcome = work(*open);
            if (!folder_.have_moved(*open)) {
                return outcome;
            }
        }
    }

private:
    [[nodiscard]] std::shared_ptr<OpenStores const> current();

    ServerFolder folder_;
    std::mutex mutex_;
    std::shared_ptr<OpenStores const> open_;
};

} // namespace quid::services
