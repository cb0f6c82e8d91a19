#pragma once

#include "quid/daemon/http/message.hpp"

#include <optional>

namespace quid::rpc {

constexpr std::string_view login_path = "/login";
constexpr std::string_view logout_path = "/logout";
/// The page's half of a session. A request that has it is never asked for a password.
constexpr char const* page_header = "X-Quid-Page";

/// What the control API's server needs of the web page. Several threads call it.
class Website {
public:
    virtual ~Website() = default;

    /// One of the page's files, which anybody may read. This and the next run on the network thread.
    [[nodiscard]] virtual std::optional<http::Response> file(http::Request const& request) const = 0;
    [[nodiscard]] virtual bool has_session(http::Request const& request) const = 0;

    /// For a request that had the password.
    [[nodiscard]] virtual http::Response log_in(http::Request const& request) = 0;
    [[nodiscard]] virtual http::Response log_out(http::Request const& request) = 0;
    /// Readies a method's answer for the page.
    [[nodiscard]] virtual http::Response pack(http::Request const& request, http::Response answer) const = 0;
};

} // namespace quid::rpc
