#pragma once

#include "quid/daemon/guests/guestbook.hpp"
#include "quid/daemon/http/message.hpp"
#include "quid/daemon/services/server_catalogue.hpp"
#include "quid/daemon/services/stores.hpp"

#include <atomic>
#include <thread>

namespace quid::services {

/// A pass and the longest listing take less than half of this.
constexpr std::size_t longest_catalogue_request = 32 << 10;

/// The catalogue's part of a bank's server. Safe to share between threads.
class CatalogueDesk {
public:
    /// It tidies the store, and looks whether that works, at once and then after each `interval`.
    CatalogueDesk(Stores& stores, Duration interval);

    /// It never waits for the store.
    [[nodiscard]] std::string party_of(http::Request const& request);
    [[nodiscard]] http::Response answer(http::Request const& request);

    [[nodiscard]] ServerCatalogue& catalogue() { return catalogue_; }
    /// False from a failure of the store until it can be written again. It never waits for the store.
    [[nodiscard]] bool works() const { return works_; }
    /// In Prometheus's text format. The counts are those of the last look, so it never waits for the store.
    [[nodiscard]] std::string metrics() const;

private:
    [[nodiscard]] Result<Bytes> serve(guests::Admitted const& guest);
    void look_after_store();
    void note_failure(std::exception const& error);

    Stores& stores_;
    ServerCatalogue catalogue_;
    SigningKey const feed_key_;
    guests::Guestbook guestbook_;
    std::atomic<bool> works_ = true;
    mutable std::mutex totals_mutex_;
    catalogue::server::Totals totals_;
    std::jthread chores_;
};

} // namespace quid::services
