#include "quid/daemon/rpc/client.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/client.hpp"
#include "quid/daemon/rpc/server.hpp"

#include <nlohmann/json.hpp>

#include <mutex>
#include <variant>

namespace quid::rpc {
namespace {

Result<Json> read_reply(Access const& access, http::Response const& response) {
    if (response.status == 401) {
        return fail("{} refuses the user or password: `quid remote` on its machine prints them", access.url);
    }
    if (response.status != 200) {
        return fail("{} answers with status {}: {}", access.url, response.status, trim(response.body).substr(0, 200));
    }
    auto reply = Json::parse(response.body, nullptr, false);
    if (!reply.is_object() || !reply["result"].is_string() || !reply["arguments"].is_object()) {
        return fail("{} is not the control API of a daemon", access.url);
    }
    if (reply["result"] != "success") {
        return fail("{}", reply["result"].get<std::string>());
    }
    return std::move(reply["arguments"]);
}

} // namespace

struct Client::State {
    Result<Access> find_daemon() const {
        auto const* const folder = std::get_if<std::filesystem::path>(&daemon);
        if (folder == nullptr) {
            return std::get<Access>(daemon);
        }
        // With no daemon there, its last port may be a stranger's, who must not get the password.
        if (!daemon_runs_in(*folder)) {
            return fail_for_now("no daemon is running in {0}: start one with `quid daemon --dir {0}`",
                                folder->string());
        }
        return read_access(*folder).map_error(
            [](Error error) { return Error{std::move(error.message), ErrorKind::try_again}; });
    }

    http::Client& connection(std::optional<http::KeyPin> const& pin) {
        // Joining a community and moving data keep a caller waiting.
        http::ClientOptions options{.pin = pin, .timeout = std::chrono::minutes(5), .max_body = 1 << 30};
        std::scoped_lock const lock(mutex);
        auto& client = connections.try_emplace(pin, std::move(options)).first->second;
        if (cancelled) {
            client.cancel();
        }
        return client;
    }

    Result<http::Response> post(Access const& access, http::Request& request) {
        QUID_TRY(url, http::Url::parse(access.url));
        if (url.target == "/") {
            url.target = rpc_path;
        }
        if (!url.tls && !http::is_loopback(url.endpoint.host)) {
            return fail("the password would cross the network in the clear: use https://{}", url.endpoint.text());
        }
        request.headers = {{"Authorization", "Basic " + to_base64(as_bytes(access.user + ':' + access.password))},
                           {"Content-Type", "application/json"}};
        if (!access.owner_key.empty()) {
            request.headers.emplace_back(owner_header, access.owner_key);
        }
        {
            std::scoped_lock const lock(mutex);
            request.headers.emplace_back(session_header, session);
        }
        QUID_TRY(response, connection(access.pin).send(url, request));
        if (response.status == 409) {
            std::scoped_lock const lock(mutex);
            session = http::header(response.headers, session_header);
        }
        return std::move(response);
    }

    std::variant<std::filesystem::path, Access> daemon;
    std::mutex mutex;
    std::map<std::optional<http::KeyPin>, http::Client> connections;
    std::string session = "0";
    bool cancelled = false;
};

Client::Client(std::filesystem::path folder) : state_(std::make_unique<State>()) {
    state_->daemon = std::move(folder);
}

Client::Client(Access access) : state_(std::make_unique<State>()) {
    state_->daemon = std::move(access);
}

Client::Client(Client&& other) noexcept = default;
Client& Client::operator=(Client&& other) noexcept = default;
Client::~Client() = default;

Result<Json> Client::call(std::string_view method, Json const& arguments) const {
    QUID_TRY(access, state_->find_daemon());
    http::Request request{.method = "POST", .body = to_text({{"method", method}, {"arguments", arguments}})};
    auto response = state_->post(access, request);
    if (response && response->status == 409) {
        response = state_->post(access, request);
    }
    return response.and_then([&](http::Response const& answer) { return read_reply(access, answer); });
}

Result<Json> Client::call(std::string_view method) const {
    return call(method, Json::object());
}

Result<> Client::exchange(std::string_view method, Writer const& write,
                          std::function<void(Value const&)> const& read) const {
    Json arguments;
    write(Slot(arguments));
    QUID_TRY(reply, call(method, arguments));
    try {
        read(Value(reply));
        return {};
    } catch (BadArgument const& error) {
        return fail_as_incompatible(
            "the daemon's reply to {} is not understood ({}): use the same version of Quid for both", method,
            error.what());
    }
}

void Client::cancel() {
    std::scoped_lock const lock(state_->mutex);
    state_->cancelled = true;
    for (auto& [pin, connection] : state_->connections) {
        connection.cancel();
    }
}

} // namespace quid::rpc
