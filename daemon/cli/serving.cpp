#include "quid/daemon/cli/serving.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/services/quiet_log.hpp"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

namespace quid::cli {
namespace {

class PrintableMessage : public spdlog::custom_flag_formatter {
public:
    void format(spdlog::details::log_msg const& message, std::tm const& /*time*/, spdlog::memory_buf_t& line) override {
        line.append(printable({message.payload.data(), message.payload.size()}));
    }
    [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
        return std::make_unique<PrintableMessage>();
    }
};

sigset_t stop_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

} // namespace

void start_logging(std::string const& level, std::shared_ptr<spdlog::sinks::sink> const& copy) {
    auto formatter = std::make_unique<spdlog::pattern_formatter>();
    formatter->add_flag<PrintableMessage>('*').set_pattern("%Y-%m-%d %H:%M:%S %l: %*");
    auto logger = std::make_shared<spdlog::logger>(
        "quid", services::without_repeats(std::make_shared<spdlog::sinks::stderr_sink_mt>()));
    if (copy) {
        logger->sinks().push_back(services::without_repeats(copy));
    }
    logger->set_formatter(std::move(formatter));
    logger->set_level(spdlog::level::from_str(level));
    spdlog::set_default_logger(std::move(logger));
}

void allow_many_descriptors() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

void catch_stop_signals() {
    auto const signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    // A closed log and a file past its limit are errors to handle, not reasons to die.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

void wait_for_stop() {
    auto const signals = stop_signals();
    int caught = 0;
    sigwait(&signals, &caught);
}

void request_stop() {
    kill(getpid(), SIGTERM);
}

} // namespace quid::cli
