#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

namespace quid::http {

/// Lets an answer go that a server holds back. It rings once. Safe to share between threads.
class Bell {
public:
    /// `body` replaces the answer's.
    void ring(std::optional<std::string> body = std::nullopt);
    /// For the server. `listener` runs under the bell's lock, at once if it has rung. An empty one ends the listening.
    void listen(std::function<void()> listener);
    [[nodiscard]] std::optional<std::string> take_body();

private:
    std::mutex mutex_;
    bool has_rung_ = false;
    std::optional<std::string> body_;
    std::function<void()> listener_;
};

} // namespace quid::http
