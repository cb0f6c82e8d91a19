#include "quid/daemon/http/client.hpp"

#include "quid/daemon/http/channel.hpp"

#include <algorithm>

namespace quid::http {

Lease::Lease(Client& client, Url const* destination) : state_(*client.state_) {
    auto const route = state_.options.route ? state_.options.route() : Route();
    auto& idle = state_.idle;
    std::scoped_lock const lock(state_.mutex);
    idle.remove_if([](Channel const& each) { return each.is_stale(); });
    channel_ = std::ranges::find_if(
        idle, [&](Channel const& each) { return destination != nullptr && each.leads_to(*destination, route); });
    if (channel_ == idle.end()) {
        channel_ = idle.emplace(idle.end(), route, state_.options);
    }
    state_.busy.splice(state_.busy.end(), idle, channel_);
    if (state_.cancelled) {
        channel_->cancel();
    }
}

Lease::~Lease() {
    std::list<Channel> spent; // closed outside the lock
    std::scoped_lock const lock(state_.mutex);
    auto& next = is_kept_ ? state_.idle : spent;
    next.splice(next.end(), state_.busy, channel_);
}

Client::Client(ClientOptions options) : state_(std::make_unique<State>()) {
    state_->options = std::move(options);
}

Client::~Client() = default;

Result<Response> Client::send(Url const& url, Request const& request) {
    Lease lease(*this, &url);
    auto response = lease.channel().exchange(url, request);
    if (response) {
        lease.keep();
    }
    return response;
}

void Client::cancel() {
    std::scoped_lock const lock(state_->mutex);
    state_->cancelled = true;
    for (auto& channel : state_->busy) {
        channel.cancel();
    }
}

} // namespace quid::http
