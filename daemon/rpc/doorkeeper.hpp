#pragma once

#include "quid/daemon/rpc/guess_limit.hpp"
#include "quid/daemon/rpc/server.hpp"

namespace quid::rpc {

constexpr std::string_view metrics_path = "/metrics";

/// Without its query, and without slashes at its end.
[[nodiscard]] std::string_view path_of(http::Request const& request);
[[nodiscard]] bool is_for_torznab(http::Request const& request);
[[nodiscard]] bool is_from_page(http::Request const& request);

/// Decides from its headers whether a request may go on. It runs on the network thread.
class Doorkeeper {
public:
    explicit Doorkeeper(ServerOptions const& options);

    /// The answer, if the request ends here.
    std::optional<http::Response> operator()(http::Request const& request);

private:
    [[nodiscard]] std::optional<http::Response> screen_feed(http::Request const& request) const;
    [[nodiscard]] std::optional<http::Response> screen_page(http::Request const& request);
    [[nodiscard]] std::optional<http::Response> screen_program(http::Request const& request);
    [[nodiscard]] std::optional<http::Response> check_password(http::Request const& request, http::Response if_wrong);
    [[nodiscard]] bool knows_host(std::string_view header) const;

    std::vector<std::string> hosts_;
    Digest login_;
    GuessLimit guesses_;
    std::string session_;
    std::string feed_key_;
    std::string owner_key_;
    std::shared_ptr<Website> website_;
};

} // namespace quid::rpc
