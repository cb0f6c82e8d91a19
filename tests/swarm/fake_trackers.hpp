// Trackers on loopback that note what they are asked.
#pragma once

#include "quid/base/files.hpp"
#include "quid/daemon/http/query.hpp"
#include "quid/daemon/http/server.hpp"
#include "quid/tests/support/process.hpp"

#include <netinet/in.h>
#include <poll.h>

#include <mutex>
#include <set>
#include <thread>

namespace quid::test {

/// Each swarm has 7 seeders and 3 downloaders, which only a scrape tells.
class FakeHttpTracker {
public:
    enum class Habit { answers_all, answers_first_hash, refuses };

    explicit FakeHttpTracker(Habit habit = Habit::answers_all) : habit_(habit) {}

    [[nodiscard]] std::string url(std::string_view path = "/announce?passkey=k") const {
        return fmt::format("http://127.0.0.1:{}{}", server_->port(), path);
    }
    [[nodiscard]] bool has_heard_of(std::string const& hash) {
        std::scoped_lock const lock(mutex_);
        return heard_.contains(hash);
    }
    [[nodiscard]] std::size_t largest_scrape() {
        std::scoped_lock const lock(mutex_);
        return largest_scrape_;
    }

private:
    http::Response answer(http::Request const& request) {
        std::scoped_lock const lock(mutex_);
        auto const query = http::query_of(request.target);
        std::string files;
        for (auto const& [name, hash] : query.values) {
            if (name == "info_hash") {
                heard_.insert(to_hex(as_bytes(hash)));
                if (files.empty() || habit_ == Habit::answers_all) {
                    files += "20:" + hash + "d8:completei7e10:downloadedi42e10:incompletei3ee";
                }
            }
        }
        if (habit_ == Habit::refuses || query["passkey"] != "k") {
            return {.body = "d14:failure reason7:go awaye"};
        }
        if (!request.target.starts_with("/scrape?")) {
            return {.body = "d8:intervali1800e5:peers0:e"};
        }
        largest_scrape_ = std::max(largest_scrape_, query.values.count("info_hash"));
        return {.body = "d5:filesd" + files + "ee"};
    }

    Habit habit_;
    std::mutex mutex_;
    std::set<std::string> heard_;
    std::size_t largest_scrape_ = 0;
    std::unique_ptr<http::Server> server_ =
        or_throw(http::Server::start({}, [this](http::Request const& request) { return answer(request); }));
};

/// An announce tells of 1 seeder, and a scrape of 11 (BEP 15).
class FakeUdpTracker {
public:
    FakeUdpTracker() {
        sockaddr_in const own{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}};
        if (bind(socket_.get(), reinterpret_cast<sockaddr const*>(&own), sizeof own) != 0) {
            throw std::runtime_error("the tracker's port is taken");
        }
        thread_ = std::jthread([this](std::stop_token const& stop) {
            while (!stop.stop_requested()) {
                if (pollfd ready{socket_.get(), POLLIN}; poll(&ready, 1, 20) == 1) {
                    answer();
                }
            }
        });
    }

    [[nodiscard]] std::string url() const { return fmt::format("udp://127.0.0.1:{}", port_); }

private:
    void answer() const {
        std::array<std::uint32_t, 64> request{};
        sockaddr_in client{};
        auto* const from = reinterpret_cast<sockaddr*>(&client);
        socklen_t size = sizeof client;
        recvfrom(socket_.get(), request.data(), sizeof request, 0, from, &size);
        std::vector reply{request[2], request[3]};
        std::array<std::vector<std::uint32_t>, 3> const by_action{{{1, 2}, {1800, 0, 1}, {11, 12, 13}}};
        for (auto const number : by_action.at(ntohl(request[2]) % by_action.size())) {
            reply.push_back(htonl(number));
        }
        sendto(socket_.get(), reply.data(), reply.size() * sizeof reply[0], 0, from, size);
    }

    Descriptor socket_{socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    std::uint16_t port_ = free_port();
    std::jthread thread_;
};

} // namespace quid::test
