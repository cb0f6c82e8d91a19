// The man page and the shell completions, made from the tree of commands.
#include "quid/base/text.hpp"
#include "quid/daemon/cli/commands.hpp"

namespace quid::cli {
namespace {

using CommandVisitor = std::function<void(std::string const& words, Command const&)>;

void visit_commands(Command const& command, std::string const& words, CommandVisitor const& visit) {
    visit(words, command);
    for (auto const& subcommand : command.subcommands) {
        visit_commands(subcommand, words + ' ' + subcommand.name, visit);
    }
}

std::string escaped(std::string_view text, std::string_view special) {
    std::string safe;
    for (char const letter : text) {
        safe += special.find(letter) == std::string_view::npos ? std::string{letter} : std::string{'\\', letter};
    }
    return safe;
}

std::string roff(std::string_view text) {
    return "\\&" + escaped(text, "\\-");
}

void print_man_section(std::string const& words, Command const& command) {
    if (!command.action) {
        return;
    }
    auto synopsis = words;
    for (auto const& parameter : command.parameters) {
        if (!parameter.is_option()) {
            synopsis += parameter.is_required() ? ' ' + parameter.names : " [" + parameter.names + ']';
            synopsis += parameter.is_repeated() ? "..." : "";
        }
    }
    fmt::print(".SS {}\n{}.\n", roff(synopsis), roff(command.summary));
    for (auto const& parameter : command.parameters) {
        fmt::print(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.{}{}\n", roff(parameter.names), roff(parameter.value),
                   roff(parameter.help), parameter.is_option() && parameter.is_required() ? " Required." : "",
                   parameter.is_option() && parameter.is_repeated() ? " May be repeated." : "");
    }
}

void print_man_page(Command const& root) {
    fmt::print(".TH QUID 1 \"\" \"Quid {}\"\n.SH NAME\nquid \\- {}\n", QUID_VERSION, roff(root.summary));
    fmt::print(".SH SYNOPSIS\n.B quid\n.I COMMAND\n[\\fIOPTIONS\\fR]\n.SH COMMANDS\n");
    visit_commands(root, root.name, print_man_section);
    fmt::print(".SH EXIT STATUS\n0 if done, 1 if failed or refused, 2 for wrong usage.\n"
               ".SH FILES\n.TP\n.I ~/.local/share/quid/settings.toml\nThe daemon's settings.\n"
               ".SH SEE ALSO\nThe manual in /usr/share/doc/quid.\n");
}

void print_bash_case(std::string const& words, Command const& command) {
    std::string subcommands;
    for (auto const& subcommand : command.subcommands) {
        subcommands += subcommand.name + ' ';
    }
    std::string options = "--help";
    for (auto const& parameter : command.parameters) {
        options += parameter.is_option() ? ' ' + parameter.key() : "";
    }
    fmt::print("        '{} '*) commands='{}' options='{}' ;;&\n", words, subcommands, options);
}

void print_bash_completion(Command const& root) {
    fmt::print("_quid() {{\n    local typed=${{COMP_WORDS[COMP_CWORD]}} commands options\n"
               "    case \"quid ${{COMP_WORDS[*]:1:COMP_CWORD-1}} \" in\n");
    visit_commands(root, root.name, print_bash_case);
    fmt::print("    esac\n    [[ $typed == -* ]] && commands=$options\n"
               "    mapfile -t COMPREPLY < <(compgen -W \"$commands\" -- \"$typed\")\n"
               "}}\ncomplete -o default -F _quid quid\n");
}

void print_fish_lines(std::string const& words, Command const& command) {
    std::string inside = "true";
    for (auto const& word : split(words, ' ')) {
        inside += word == "quid" ? "" : "; and __fish_seen_subcommand_from " + word;
    }
    auto undecided = inside + "; and not __fish_seen_subcommand_from";
    for (auto const& subcommand : command.subcommands) {
        undecided += ' ' + subcommand.name;
    }
    for (auto const& subcommand : command.subcommands) {
        fmt::print("complete -c quid -f -n '{}' -a {} -d '{}'\n", undecided, subcommand.name,
                   escaped(subcommand.summary, "\\'"));
    }
    for (auto const& parameter : command.parameters) {
        if (parameter.key().starts_with("--")) {
            fmt::print("complete -c quid -n '{}' -l {}{} -d '{}'\n", inside, parameter.key().substr(2),
                       parameter.value.empty() ? "" : " -r", escaped(parameter.help, "\\'"));
        }
    }
}

Result<> print_completion(Command const& root, std::string const& shell) {
    if (shell == "fish") {
        visit_commands(root, root.name, print_fish_lines);
    } else if (shell == "bash") {
        print_bash_completion(root);
    } else {
        throw UsageError("the shell must be bash or fish");
    }
    return {};
}

} // namespace

void add_manual_commands(Command& quid) {
    quid.subcommand("man", "Print the man page").runs([&quid](Arguments const&) -> Result<> {
        print_man_page(quid);
        return {};
    });
    quid.subcommand("completion", "Print a shell's completion script")
        .argument("SHELL", "bash or fish")
        .runs([&quid](Arguments const& arguments) { return print_completion(quid, *arguments.text("SHELL")); });
}

} // namespace quid::cli
