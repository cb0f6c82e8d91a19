// The only file that knows CLI11.
#include "quid/base/text.hpp"
#include "quid/daemon/cli/command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace quid::cli {
namespace {

void declare_parameter(CLI::App& parser, Parameter const& parameter) {
    if (parameter.is_option() && parameter.value.empty()) {
        parser.add_flag(parameter.names)->description(parameter.help)->disable_flag_override();
        return;
    }
    auto* const option = parser.add_option(parameter.names)->description(parameter.help);
    option->type_name(parameter.value)->required(parameter.is_required());
    if (parameter.is_repeated()) {
        option->expected(1, -1)->allow_extra_args(!parameter.is_option())->take_all();
    }
}

void declare_command(CLI::App& parser, Command const& command) {
    parser.require_subcommand(0, 1);
    for (auto const& parameter : command.parameters) {
        declare_parameter(parser, parameter);
    }
    for (auto const& subcommand : command.subcommands) {
        declare_command(*parser.add_subcommand(subcommand.name, subcommand.summary), subcommand);
    }
}

/// `values` are those that were typed before the command's name, for its parent.
Result<> run_parsed(CLI::App const& parser, Command const& command,
                    std::map<std::string, std::vector<std::string>> values = {}) {
    for (auto const& parameter : command.parameters) {
        auto const& typed = parser.get_option(parameter.key())->results();
        if (auto& value = values[parameter.key()]; !typed.empty()) {
            value = typed;
        }
    }
    for (auto const& subcommand : command.subcommands) {
        if (parser.got_subcommand(subcommand.name)) {
            return run_parsed(*parser.get_subcommand(subcommand.name), subcommand, std::move(values));
        }
    }
    if (!command.action) {
        throw UsageError("a command is missing");
    }
    return command.action(Arguments(std::move(values)));
}

int complain(std::string_view message, int status) {
    std::fflush(stdout);
    fmt::print(stderr, "quid: {}\n", printable(message));
    return status;
}

int complain_of_usage(CLI::App const& root, std::string_view message) {
    auto words = root.get_name();
    for (auto chosen = root.get_subcommands(); !chosen.empty(); chosen = chosen.front()->get_subcommands()) {
        words += ' ' + chosen.front()->get_name();
    }
    return complain(fmt::format("{} (see `{} --help`)", message, words), 2);
}

} // namespace

int run(Command const& root, int argc, char const* const* argv) {
    CLI::App parser(root.summary, root.name);
    parser.set_version_flag("--version", "quid " QUID_VERSION);
    parser.get_formatter()->column_width(34);
    declare_command(parser, root);
    try {
        parser.parse(argc, argv);
        auto const outcome = run_parsed(parser, root);
        return outcome ? 0 : complain(outcome.error().message, 1);
    } catch (CLI::Success const& request_for_help) {
        return parser.exit(request_for_help);
    } catch (CLI::ExtrasError const&) {
        return complain_of_usage(parser, fmt::format("'{}' is not expected here", parser.remaining(true).at(0)));
    } catch (CLI::ParseError const& error) {
        return complain_of_usage(parser, error.what());
    } catch (UsageError const& error) {
        return complain_of_usage(parser, error.what());
    } catch (std::exception const& error) {
        return complain(error.what(), 1);
    }
}

} // namespace quid::cli
