// `quid log`
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/rpc/schema/log.hpp"

#include <fmt/chrono.h>

#include <thread>

namespace quid::cli {
namespace {

Result<api::LogLevel> log_level_called(std::string const& typed) {
    for (auto const& [level, name] : names_of(api::LogLevel())) {
        if (name == lower_case(trim(typed))) {
            return level;
        }
    }
    return fail("must be debug, info, warning or error");
}

void print_log_lines(api::LogLines const& log) {
    for (auto const& line : log.lines) {
        say("{:%F %T} {}: {}", fmt::localtime(line.time), name_of(line.level), line.text);
    }
    std::fflush(stdout);
}

Result<> show_log(Arguments const& arguments) {
    constexpr std::int64_t usual_lines = 100;
    if (arguments.has("--follow") && arguments.has("--json")) {
        throw UsageError("--follow and --json do not go together");
    }
    api::GetLog request{.level = arguments.parsed("--level", log_level_called).value_or(api::LogLevel::debug),
                        .limit = arguments.integer("--lines", 0, api::max_log_lines).value_or(usual_lines)};
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(log, daemon.call(request));
    arguments.has("--json") ? print_json(log.lines) : print_log_lines(log);
    request.after = log.last;
    request.limit = api::max_log_lines;
    for (bool is_reached = true; arguments.has("--follow");) {
        std::this_thread::sleep_for(std::chrono::milliseconds(500));
        auto const more = daemon.call(request);
        if (more) {
            print_log_lines(*more);
            request.after = more->last;
        } else if (is_reached) {
            warn_user(fmt::format("Waiting for the daemon: {}", more.error().message));
        }
        is_reached = more.has_value();
    }
    return {};
}

} // namespace

void add_log_command(Command& quid) {
    quid.subcommand("log", "Show the latest lines of the daemon's log")
        .flag("-f,--follow", "Go on to print new lines, until Ctrl-C")
        .option("-n,--lines", "COUNT", "How many to show (default: 100)")
        .option("--level", "LEVEL", "Only this level and graver ones: debug, info, warning or error")
        .with_dir()
        .with_json()
        .runs(show_log);
}

} // namespace quid::cli
