// Private to this library.
#pragma once

#include "quid/base/openssl.hpp"
#include "quid/daemon/http/client.hpp"
#include "quid/daemon/http/link.hpp"

#include <curl/curl.h>

#include <atomic>
#include <list>
#include <mutex>

namespace quid::http {

/// What a request of `fetch` has beyond a plain one. Such a request takes cookies and compressed answers, and may be
/// sent twice.
struct Visit {
    Login login;
    std::string cookies;
    std::size_t max_body = 0;
    bool may_be_local = true;
};

/// libcurl's handles for one request at a time, with the connections and cookies that they keep.
class Channel {
public:
    Channel(Route route, ClientOptions const& options);

    /// Without a `visit`, only the request's own headers are sent.
    [[nodiscard]] Result<Response> exchange(Url const& url, Request const& request, Visit const* visit = nullptr);
    /// Any thread may call it.
    void cancel();

    [[nodiscard]] bool leads_to(Url const& url, Route const& route) const;
    [[nodiscard]] bool is_stale() const;
    /// Whether the last answer came from this machine.
    [[nodiscard]] bool was_local() const { return was_local_; }

private:
    class Transfer;

    Route route_;
    ClientOptions const& options_;
    std::atomic<bool> cancelled_ = false;
    Url last_url_;
    std::chrono::steady_clock::time_point last_used_;
    bool was_local_ = false;
    /// Only the multi interface can be woken from another thread.
    Owned<CURLM, curl_multi_cleanup> multi_;
    Owned<CURL, curl_easy_cleanup> easy_;
};

struct Client::State {
    ClientOptions options;
    std::mutex mutex;
    bool cancelled = false;
    std::list<Channel> idle;
    std::list<Channel> busy;
};

/// The use of one of a client's channels, which the client can cancel meanwhile.
class Lease {
public:
    /// With a `destination`, it takes a channel that is connected there if there is one. Otherwise the channel is new.
    explicit Lease(Client& client, Url const* destination = nullptr);
    Lease(Lease const&) = delete;
    Lease& operator=(Lease const&) = delete;
    ~Lease();

    [[nodiscard]] Channel& channel() const { return *channel_; }
    [[nodiscard]] ClientOptions const& options() const { return state_.options; }
    /// Later requests may use the channel.
    void keep() { is_kept_ = true; }

private:
    Client::State& state_;
    std::list<Channel>::iterator channel_;
    bool is_kept_ = false;
};

} // namespace quid::http
