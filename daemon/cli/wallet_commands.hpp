// What a member's commands about money share.
#pragma once

#include "quid/daemon/cli/command.hpp"
#include "quid/daemon/rpc/client.hpp"

namespace quid::cli {

template <api::Request Request>
[[nodiscard]] Result<api::ReplyTo<Request>> ask_wallet(Arguments const& arguments, Request const& request) {
    return rpc::Client(arguments.dir()).call(request);
}

/// A link that was wrapped in a mail and pasted without quotes arrives as several words.
[[nodiscard]] std::string pasted_link(Arguments const& arguments);
[[nodiscard]] std::string local_minute(api::UnixTime time);

/// With --dir and --json.
Command& add_wallet_command(Command& quid, std::string name, std::string summary, Command::Action action);
void add_machine_commands(Command& quid);
void add_gift_commands(Command& quid);

} // namespace quid::cli
