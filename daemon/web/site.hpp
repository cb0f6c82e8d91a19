#pragma once

#include "quid/daemon/rpc/website.hpp"
#include "quid/daemon/web/sessions.hpp"

namespace quid::web {

/// The web page's files, and its login.
class Site final : public rpc::Website {
public:
    static constexpr std::chrono::hours short_session{12};
    /// For a user who asks to stay logged in.
    static constexpr std::chrono::days long_session{30};

    /// `folder` is the daemon's, and `login` its user and password.
    Site(std::filesystem::path const& folder, std::string_view login, bool has_tls);

    [[nodiscard]] std::optional<http::Response> file(http::Request const& request) const override;
    [[nodiscard]] bool has_session(http::Request const& request) const override;
    [[nodiscard]] http::Response log_in(http::Request const& request) override;
    [[nodiscard]] http::Response log_out(http::Request const& request) override;
    [[nodiscard]] http::Response pack(http::Request const& request, http::Response answer) const override;

private:
    struct File {
        std::string_view type;
        std::string_view plain;
        std::string compressed;
        std::string tag;
    };

    [[nodiscard]] std::string cookie(http::Request const& request, std::string_view value) const;

    /// By their paths.
    std::map<std::string, File, std::less<>> files_;
    Sessions sessions_;
    bool has_tls_;
};

} // namespace quid::web
