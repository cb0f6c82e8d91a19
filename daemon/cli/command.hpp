// The tree of commands, as plain data. The parser, the man page and the shell completion are all made from it.
#pragma once

#include "quid/base/result.hpp"
#include "quid/base/time.hpp"

#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <vector>

namespace quid::cli {

/// Throw it for a command line that makes no sense: the exit status is then 2.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// What the user typed. An option goes by its last name ("--output"), and a positional argument by its own ("FILE").
/// Each reader throws UsageError for a value that does not fit.
class Arguments {
public:
    explicit Arguments(std::map<std::string, std::vector<std::string>> values) : values_(std::move(values)) {}

    [[nodiscard]] bool has(std::string const& name) const;
    [[nodiscard]] std::vector<std::string> all(std::string const& name) const;
    [[nodiscard]] std::optional<std::string> text(std::string const& name) const;
    /// Absolute, and with no slash at the end.
    [[nodiscard]] std::optional<std::filesystem::path> path(std::string const& name) const;
    [[nodiscard]] std::optional<std::int64_t> integer(std::string const& name, std::int64_t least,
                                                      std::int64_t most) const;
    [[nodiscard]] std::optional<std::int64_t> size(std::string const& name) const;
    [[nodiscard]] std::optional<Duration> duration(std::string const& name) const;
    /// The value of `Command::with_dir`'s option, or the default folder.
    [[nodiscard]] std::filesystem::path dir() const;

    /// Reads a value with `parse`, which takes text and returns a Result.
    template <class Parse>
    [[nodiscard]] auto parsed(std::string const& name, Parse parse) const {
        std::optional<typename std::invoke_result_t<Parse, std::string>::value_type> value;
        if (auto const typed = text(name)) {
            auto result = parse(*typed);
            if (!result) {
                throw UsageError(name + ": " + result.error().message);
            }
            value = std::move(*result);
        }
        return value;
    }

private:
    std::map<std::string, std::vector<std::string>> values_;
};

/// How often an option or argument is given.
enum class Given { optional, required, repeated, at_least_once };

struct Parameter {
    /// "-o,--output" for an option, "FILE" for a positional argument.
    std::string names;
    /// What help calls an option's value. Empty for a flag.
    std::string value;
    std::string help;
    Given given = Given::optional;

    [[nodiscard]] bool is_option() const { return names.starts_with('-'); }
    [[nodiscard]] bool is_required() const { return given == Given::required || given == Given::at_least_once; }
    [[nodiscard]] bool is_repeated() const { return given == Given::repeated || given == Given::at_least_once; }
    [[nodiscard]] std::string key() const { return names.substr(names.rfind(',') + 1); }
};

struct Command {
    /// A failure or an exception becomes one line on stderr, and the exit status 1.
    using Action = std::function<Result<>(Arguments const&)>;

    std::string name;
    std::string summary;
    std::vector<Parameter> parameters;
    std::list<Command> subcommands;
    Action action;

    /// Returns the new command. The others return this one.
    Command& subcommand(std::string new_name, std::string new_summary);
    Command& option(std::string names, std::string value, std::string help, Given given = Given::optional);
    Command& flag(std::string names, std::string help);
    Command& argument(std::string value, std::string help, Given given = Given::required);
    /// Adds --dir.
    Command& with_dir();
    /// Adds --json.
    Command& with_json();
    Command& runs(Action new_action);
};

/// Parses a command line, runs its command, and returns the exit status.
[[nodiscard]] int run(Command const& root, int argc, char const* const* argv);

} // namespace quid::cli
