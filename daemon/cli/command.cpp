#include "quid/daemon/cli/command.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/rpc/access.hpp"

namespace quid::cli {

bool Arguments::has(std::string const& name) const {
    return text(name).has_value();
}

std::vector<std::string> Arguments::all(std::string const& name) const {
    auto const values = values_.find(name);
    return values == values_.end() ? std::vector<std::string>() : values->second;
}

std::optional<std::string> Arguments::text(std::string const& name) const {
    auto const values = all(name);
    return values.empty() ? std::nullopt : std::optional(values.back());
}

std::optional<std::filesystem::path> Arguments::path(std::string const& name) const {
    return parsed(name, [](std::string const& typed) -> Result<std::filesystem::path> {
        if (typed.empty()) {
            return fail("the path is empty");
        }
        auto const whole = std::filesystem::absolute(typed).lexically_normal();
        return whole.has_filename() ? whole : whole.parent_path();
    });
}

std::optional<std::int64_t> Arguments::integer(std::string const& name, std::int64_t least, std::int64_t most) const {
    return parsed(name, [&](std::string const& typed) { return parse_integer(typed, least, most); });
}

std::optional<std::int64_t> Arguments::size(std::string const& name) const {
    return parsed(name, parse_size);
}

std::optional<Duration> Arguments::duration(std::string const& name) const {
    return parsed(name, parse_duration);
}

std::filesystem::path Arguments::dir() const {
    return path("--dir").value_or(rpc::default_folder());
}

Command& Command::subcommand(std::string new_name, std::string new_summary) {
    return subcommands.emplace_back(Command{std::move(new_name), std::move(new_summary)});
}

Command& Command::option(std::string names, std::string value, std::string help, Given given) {
    parameters.push_back({std::move(names), std::move(value), std::move(help), given});
    return *this;
}

Command& Command::flag(std::string names, std::string help) {
    return option(std::move(names), "", std::move(help));
}

Command& Command::argument(std::string value, std::string help, Given given) {
    return option(std::move(value), "", std::move(help), given);
}

Command& Command::with_dir() {
    return option("--dir", "FOLDER", "The folder with the settings and stores (default: ~/.local/share/quid)");
}

Command& Command::with_json() {
    return flag("--json", "Print JSON, for other programs");
}

Command& Command::runs(Action new_action) {
    action = std::move(new_action);
    return *this;
}

} // namespace quid::cli
