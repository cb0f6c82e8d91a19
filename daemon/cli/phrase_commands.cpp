#include "quid/daemon/cli/phrase_commands.hpp"

#include "quid/base/files.hpp"
#include "quid/daemon/cli/secret_prompt.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/wallet_commands.hpp"

namespace quid::cli {
namespace {

void print_set_apart(std::string_view heading, std::string_view text) {
    say("{}:", heading);
    say("");
    say("    {}", text);
    say("");
}

Result<> show_phrase(Arguments const& arguments) {
    if (arguments.has("--json") && arguments.has("--bare")) {
        throw UsageError("choose either --json or --bare");
    }
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(recovery, daemon.call(api::GetPhrase()));
    if (arguments.has("--json")) {
        print_json(recovery);
    } else if (arguments.has("--bare")) {
        print_line(recovery.phrase);
    } else {
        QUID_TRY(wallet, daemon.call(api::GetWallet()));
        if (wallet.account.value().linked) {
            print_set_apart("The phrase that unlocks this machine's wallet", recovery.phrase);
            say("It does not restore the account. The recovery phrase is on the account's first machine.");
        } else {
            print_recovery(recovery);
        }
        print_phrase_place(wallet);
    }
    return {};
}

Result<> keep_phrase(Arguments const& arguments) {
    constexpr auto places = names_of(api::PhrasePlace{});
    auto const typed = lower_case(arguments.text("PLACE").value());
    auto const* const chosen = std::ranges::find_if(places, [&](auto const& place) { return place.name == typed; });
    if (chosen == places.end()) {
        throw UsageError("PLACE must be keyring, credential or file");
    }
    QUID_TRY(wallet, rpc::Client(arguments.dir()).call(api::KeepPhrase{chosen->value}));
    arguments.has("--json") ? print_json(wallet) : print_phrase_place(wallet);
    return {};
}

Result<> unlock_wallet(Arguments const& arguments) {
    QUID_TRY(phrase, read_phrase(arguments));
    QUID_TRY(wallet, rpc::Client(arguments.dir()).call(api::UnlockWallet{phrase}));
    if (arguments.has("--json")) {
        print_json(wallet);
        return {};
    }
    say("The wallet is unlocked. It holds {} credits.", wallet.total);
    if (wallet.account.value().phrase_place != api::PhrasePlace::file) {
        say("That lasts until the daemon stops. To make it last, run `quid keep-phrase keyring` or `quid keep-phrase "
            "file`.");
    }
    print_notices(wallet);
    return {};
}

Result<> replace_phrase(Arguments const& arguments) {
    QUID_TRY(reply, rpc::Client(arguments.dir()).call(api::ReplacePhrase()));
    if (arguments.has("--json")) {
        print_json(reply);
        return {};
    }
    print_set_apart("Your new recovery phrase", reply.recovery.new_phrase.value());
    say("Keep it away from this machine, with your community's link.");
    say("{}", reply.wallet.account.value().moving
                  ? "Keep the old phrase too, until `quid wallet` no longer says that the account is moving."
                  : "The old phrase no longer opens the account.");
    print_notices(reply.wallet);
    return {};
}

} // namespace

Result<std::string> read_phrase(Arguments const& arguments) {
    // Finding no daemon after all the words were typed would be unkind.
    QUID_CHECK(rpc::Client(arguments.dir()).call(api::GetWallet()));
    auto const file = arguments.path("--phrase-file");
    QUID_TRY(phrase, file ? read_file(*file, longest_secret) : read_secret("Recovery phrase (not shown)"));
    return std::string(as_text(phrase));
}

void print_recovery(api::Recovery const& recovery) {
    print_set_apart("Your recovery phrase", recovery.phrase);
    if (recovery.new_phrase) {
        print_set_apart("The new phrase, to which the account is moving", *recovery.new_phrase);
    }
    print_set_apart("Your community's link", recovery.link);
    say("Keep both away from this machine: `quid restore` needs them. Whoever has the phrase can spend your credit.");
}

void print_phrase_place(api::WalletStatus const& wallet) {
    auto const place = wallet.account.value().phrase_place;
    say("The daemon keeps the phrase in {}.", place == api::PhrasePlace::keyring      ? "the desktop's keyring"
                                              : place == api::PhrasePlace::credential ? "a systemd credential"
                                                                                      : "its file wallet.db");
}

void print_notices(api::WalletStatus const& wallet) {
    for (auto const& notice : wallet.notices) {
        print_line(notice);
    }
}

void add_phrase_commands(Command& quid) {
    auto const add = std::bind_front(add_wallet_command, std::ref(quid));
    add("phrase", "Show the recovery phrase", show_phrase).flag("--bare", "Print the ten words and nothing else");
    add("keep-phrase", "Choose where the daemon keeps the recovery phrase", keep_phrase)
        .argument("PLACE", "keyring (the desktop's), credential (systemd's quid-phrase) or file (wallet.db)");
    add("unlock", "Unlock the wallet with its recovery phrase, read from standard input", unlock_wallet)
        .option("--phrase-file", "FILE", "Read the phrase from this file instead");
    add("new-phrase", "Move the account to a new recovery phrase, because the old one has leaked", replace_phrase);
}

} // namespace quid::cli
