// Giving credits, receiving them, and taking a gift back.
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/wallet_commands.hpp"
#include "quid/daemon/rpc/schema/gifts.hpp"

namespace quid::cli {
namespace {

Result<> print_gift_link(Arguments const& arguments) {
    api::SendGift const request{arguments.integer("CREDITS", 1, api::largest_gift).value(), arguments.has("--invite")};
    QUID_TRY(gift, ask_wallet(arguments, request));
    if (gift.state == api::GiftState::sending) {
        return fail("gift {0} still waits for coins or for the bank. The wallet goes on with it, and `quid gifts` will "
                    "show its link. `quid take-back {0}` gives it up",
                    gift.id);
    }
    if (!gift.link) {
        return fail("gift {} was not completed, and goes back to the account: see `quid history`", gift.id);
    }
    arguments.has("--json") ? print_json(gift) : print_line(*gift.link);
    if (gift.is_traceable) {
        warn_user("The coins at hand did not add up to this gift, so the wallet got others in the account's name. The "
                  "bank can guess from that who gave it.");
    }
    return {};
}

Result<> receive_by_link(Arguments const& arguments) {
    QUID_TRY(receipt, ask_wallet(arguments, api::ReceiveGift{pasted_link(arguments)}));
    arguments.has("--json") ? print_json(receipt) : say("Received {} credits.", receipt.amount);
    return {};
}

Result<> list_gifts(Arguments const& arguments) {
    QUID_TRY(reply, ask_wallet(arguments, api::GetGifts{.refresh = arguments.has("--check")}));
    if (reply.problem) {
        warn_user("An open gift may have been received, since the bank could not be asked: " + *reply.problem);
    }
    if (arguments.has("--json")) {
        print_json(reply.gifts);
    } else if (reply.gifts.empty()) {
        say("This machine has made no gift. `quid send CREDITS` makes one.");
    } else {
        Table table({">ID", "Made", ">Credits", "State", "Link"});
        for (auto const& gift : reply.gifts) {
            table.add({std::to_string(gift.id), local_minute(gift.made), std::to_string(gift.amount),
                       std::string(name_of(gift.state)), gift.link.value_or("")});
        }
        table.print();
        if (!arguments.has("--check") && std::ranges::count(reply.gifts, api::GiftState::open, &api::Gift::state) > 0) {
            say("An open gift may have been received since. `quid gifts --check` asks the bank.");
        }
    }
    return {};
}

Result<> take_gift_back(Arguments const& arguments) {
    auto const id = arguments.integer("ID", 1, std::numeric_limits<std::int32_t>::max()).value();
    QUID_TRY(receipt, ask_wallet(arguments, api::TakeBackGift{id}));
    arguments.has("--json") ? print_json(receipt)
                            : say("Took back {} credits. The link no longer works.", receipt.amount);
    return {};
}

} // namespace

void add_gift_commands(Command& quid) {
    auto const add = std::bind_front(add_wallet_command, std::ref(quid));
    add("send", "Make a gift, and print its link, which works once", print_gift_link)
        .argument("CREDITS", "How many")
        .flag("--invite", "Check that the gift can open an account for a friend who has none");
    add("receive", "Add a gift to this account", receive_by_link)
        .argument("LINK", "The gift's link, which begins with quid://", Given::at_least_once);
    add("gifts", "List the gifts that this machine has made", list_gifts)
        .flag("--check", "Ask the bank which have been received, which shows it that they have one giver");
    add("take-back", "Take back a gift that nobody has received", take_gift_back)
        .argument("ID", "The gift's number, as `quid gifts` shows it");
}

} // namespace quid::cli
