#pragma once

#include "quid/daemon/http/client.hpp"
#include "quid/daemon/services/admission_setup.hpp"
#include "quid/daemon/services/stores.hpp"

#include <thread>

namespace quid::services {

/// Follows the terms that the operator sets, and keeps their CRLs fresh. Safe to share between threads.
class OfferKeeper {
public:
    explicit OfferKeeper(Stores& stores);
    ~OfferKeeper();

    /// Null while the bank admits nobody. A failing store throws.
    [[nodiscard]] std::shared_ptr<OpenOffer const> current();

private:
    struct Source {
        std::chrono::steady_clock::time_point due;
        std::filesystem::file_time_type changed;
    };

    void tick();
    [[nodiscard]] bool is_due(std::string const& source);
    [[nodiscard]] Result<> refresh(OpenOffer const& offer, std::string const& source);

    Stores& stores_;
    std::mutex mutex_;
    std::optional<Digest> edition_;
    std::shared_ptr<OpenOffer const> offer_;

    http::Client client_;
    std::map<std::string, Source> sources_;
    std::jthread ticks_;
};

} // namespace quid::services
