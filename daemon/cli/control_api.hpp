#pragma once

#include "quid/daemon/http/server.hpp"
#include "quid/daemon/node/settings/settings.hpp"
#include "quid/daemon/rpc/methods.hpp"

#include <filesystem>
#include <future>

namespace quid::catalogue {
class Feeds;
}

namespace quid::cli {

/// The daemon's control API. It has its port from the start, and holds back requests until `open`.
class ControlApi {
public:
    /// Also publishes the address and password in the folder.
    [[nodiscard]] static Result<std::unique_ptr<ControlApi>> listen(std::filesystem::path const& folder,
                                                                    node::Settings const& settings);
    ~ControlApi();

    /// `methods` and `feeds` must outlive this. It adds the method that tells where the feeds are.
    void open(rpc::Methods& methods, std::function<std::string()> metrics, catalogue::Feeds const& feeds,
              http::Handler play);
    [[nodiscard]] std::string const& url() const { return url_; }

private:
    struct Handlers {
        rpc::Methods const* methods = nullptr;
        std::function<std::string()> metrics;
        catalogue::Feeds const* feeds = nullptr;
        http::Handler play;
    };

    ControlApi() = default;

    std::promise<Handlers> opening_;
    std::string url_;
    std::string feed_key_;
    std::unique_ptr<http::Server> server_;
};

} // namespace quid::cli
