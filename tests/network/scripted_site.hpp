#pragma once

#include "quid/base/files.hpp"
#include "quid/daemon/http/url.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <mutex>
#include <thread>

namespace quid::test {

/// A server on loopback that answers each request with the next of its texts, and hangs up at an empty one.
class ScriptedSite {
public:
    explicit ScriptedSite(std::vector<std::string> answers) : answers_(std::move(answers)) {
        sockaddr_in const address{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}};
        REQUIRE(bind(listener_.get(), reinterpret_cast<sockaddr const*>(&address), sizeof address) == 0);
        REQUIRE(listen(listener_.get(), SOMAXCONN) == 0);
        thread_ = std::jthread([this] { serve(); });
    }
    /// Its clients must have gone.
    ~ScriptedSite() { shutdown(listener_.get(), SHUT_RDWR); }

    [[nodiscard]] http::Url url() const { return {false, {"127.0.0.1", port_}}; }
    /// The head of each request.
    [[nodiscard]] std::vector<std::string> heard() {
        std::scoped_lock const lock(mutex_);
        return heard_;
    }

private:
    void serve() {
        while (Descriptor const client{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
            while (answer(client.get())) {
            }
        }
    }

    bool answer(int client) {
        std::string head;
        for (char letter = 0; !head.ends_with("\r\n\r\n"); head += letter) {
            if (recv(client, &letter, 1, 0) != 1) {
                return false;
            }
        }
        std::unique_lock lock(mutex_);
        auto const text = heard_.size() < answers_.size() ? answers_[heard_.size()] : "";
        heard_.push_back(head);
        lock.unlock();
        return send(client, text.data(), text.size(), MSG_NOSIGNAL) > 0;
    }

    std::vector<std::string> answers_;
    std::uint16_t port_ = free_port();
    Descriptor listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    std::mutex mutex_;
    std::vector<std::string> heard_;
    std::jthread thread_;
};

/// `headers` end with a line break each.
inline std::string scripted_answer(int status, std::string const& headers = "", std::string const& body = "") {
    return fmt::format("HTTP/1.1 {} X\r\n{}Content-Length: {}\r\n\r\n{}", status, headers, body.size(), body);
}

} // namespace quid::test
