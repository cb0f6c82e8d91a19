#include "quid/daemon/cli/secret_prompt.hpp"

#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace quid::cli {
namespace {

termios terminal_before_prompt{};

void restore_terminal() {
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &terminal_before_prompt);
}

extern "C" void end_hidden_prompt(int number) {
    restore_terminal();
    std::signal(number, SIG_DFL);
    std::raise(number);
}

Result<Bytes> read_input(SecretEnd end, bool is_terminal) {
    Bytes typed;
    for (int letter = std::getchar(); letter != EOF; letter = std::getchar()) {
        if (letter == '\n' && (end == SecretEnd::first_line || (is_terminal && as_text(typed).ends_with('\n')))) {
            break;
        }
        if (typed.size() == longest_secret) {
            return fail("the input is longer than {} bytes", longest_secret);
        }
        typed.push_back(static_cast<std::uint8_t>(letter));
    }
    return typed;
}

} // namespace

Result<Bytes> read_secret(std::string_view prompt, SecretEnd end) {
    if (tcgetattr(STDIN_FILENO, &terminal_before_prompt) != 0) {
        return read_input(end, false);
    }
    auto hidden = terminal_before_prompt;
    hidden.c_lflag = (hidden.c_lflag & ~tcflag_t{ECHO}) | ECHONL;
    std::signal(SIGINT, end_hidden_prompt);
    tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
    // Stopping at the first line would hand the rest of a pasted secret to the shell, and to its history.
    fmt::print(stderr, "{}{}: ", prompt, end == SecretEnd::empty_line ? "; end with an empty line" : "");
    auto typed = read_input(end, true);
    restore_terminal();
    return typed;
}

} // namespace quid::cli
