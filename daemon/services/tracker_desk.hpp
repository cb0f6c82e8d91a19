#pragma once

#include "quid/daemon/services/catalogue_desk.hpp"
#include "quid/daemon/tracker/server/service.hpp"

#include <thread>

namespace quid::services {

/// The tracker of a bank's server. It gives way while the community's profile names another.
class TrackerDesk {
public:
    TrackerDesk(Stores& stores, CatalogueDesk& catalogue, http::Endpoint const& listen);

    [[nodiscard]] tracker::Service& service() { return service_; }

private:
    void follow_profile();

    CatalogueDesk& catalogue_;
    tracker::Service service_;
    std::jthread ticks_;
};

} // namespace quid::services
