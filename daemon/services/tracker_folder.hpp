// The folder of a tracker that runs apart from its bank. It holds a TLS key and the community's public parameters, and
// nothing of any member.
#pragma once

#include "quid/cashlib/community/parameters.hpp"
#include "quid/daemon/http/tls.hpp"
#include "quid/daemon/http/url.hpp"

#include <filesystem>

namespace quid::services {

/// Every version, from the first.
using ParametersHistory = std::vector<Signed<community::Parameters>>;

struct TrackerKeys {
    std::string listen;
    std::string url;
    http::TlsIdentity tls;

    static auto fields(auto& self) { return std::tie(self.listen, self.url, self.tls); }
};

class TrackerFolder {
public:
    /// Returns the file that describes the tracker to a bank. By default, members reach it at `listen`.
    [[nodiscard]] static Result<std::filesystem::path>
    create(std::filesystem::path const& folder, http::Endpoint const& listen, std::optional<std::string> const& url);
    [[nodiscard]] static Result<TrackerFolder> open(std::filesystem::path const& folder);

    [[nodiscard]] Result<http::Endpoint> listen() const { return http::Endpoint::parse(keys_.listen); }
    [[nodiscard]] std::string const& url() const { return keys_.url; }
    [[nodiscard]] http::TlsIdentity const& tls() const { return keys_.tls; }

    /// Empty until the tracker has joined a community. Their signatures have been checked.
    [[nodiscard]] Result<ParametersHistory> parameters() const;
    [[nodiscard]] Result<> keep(ParametersHistory const& history) const;

private:
    TrackerFolder(std::filesystem::path folder, TrackerKeys keys)
        : folder_(std::move(folder)), keys_(std::move(keys)) {}

    std::filesystem::path folder_;
    TrackerKeys keys_;
};

/// Refuses a history that is not one community's. It must not be empty.
[[nodiscard]] Result<community::Charter> charter_of(ParametersHistory const& history);

} // namespace quid::services
