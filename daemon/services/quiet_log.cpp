#include "quid/daemon/services/quiet_log.hpp"

#include <spdlog/sinks/dist_sink.h>

#include <map>

namespace quid::services {
namespace {

class RepeatFilter : public spdlog::sinks::dist_sink_mt {
public:
    using dist_sink::dist_sink;

private:
    struct Shown {
        spdlog::log_clock::time_point at;
        std::int64_t held_back = 0;
    };

    /// More texts than this are not one fault that repeats itself.
    static constexpr std::size_t max_remembered = 1000;

    void sink_it_(spdlog::details::log_msg const& message) override {
        if (message.level < spdlog::level::warn) {
            dist_sink::sink_it_(message);
            return;
        }
        if (shown_.size() == max_remembered) {
            shown_.clear();
        }
        auto const [place, is_new] = shown_.try_emplace({message.payload.begin(), message.payload.end()});
        auto& [text, shown] = *place;
        if (!is_new && std::chrono::abs(message.time - shown.at) < std::chrono::minutes(1)) {
            ++shown.held_back;
            return;
        }
        auto const line = shown.held_back == 0
                              ? text
                              : fmt::format("{} ({} more times since it was last logged)", text, shown.held_back);
        auto counted = message;
        counted.payload = line;
        dist_sink::sink_it_(counted);
        shown = {message.time};
    }

    std::map<std::string, Shown> shown_;
};

} // namespace

std::shared_ptr<spdlog::sinks::sink> without_repeats(std::shared_ptr<spdlog::sinks::sink> log) {
    return std::make_shared<RepeatFilter>(std::vector{std::move(log)});
}

} // namespace quid::services
