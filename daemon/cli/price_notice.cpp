#include "quid/daemon/cli/price_notice.hpp"

#include "quid/daemon/cli/operator.hpp"
#include "quid/daemon/cli/terminal.hpp"

namespace quid::cli {
namespace {

constexpr std::string_view price_notice_start = "The standard price has ";

std::string price_notice(Price before, Price now) {
    return fmt::format("{}{} from {} to {} credits per GiB. Prices and limits that you typed stay as they are, and all "
                       "others move with it.{}",
                       price_notice_start, now > before ? "risen" : "fallen", count(before), count(now),
                       now > before ? " A download that you added earlier pays no more until you agree." : "");
}

Result<> replace_price_notice(catalogue::server::Keeper& keeper, std::string const& text) {
    for (auto const profile = keeper.profile(); auto const& notice : profile.notices) {
        if (notice.text.starts_with(price_notice_start)) {
            QUID_CHECK(keeper.remove_notice(notice.number));
        }
    }
    QUID_CHECK(keeper.post_notice(wall_clock(), text));
    return {};
}

Result<> post_price_notice(Arguments const& arguments, std::string const& text) {
    QUID_TRY(folder, services::ServerFolder::open(arguments.dir(), services::ServerRole::bank));
    try {
        return services::ServerCatalogue(folder).use(
            [&](catalogue::server::Keeper& keeper) { return replace_price_notice(keeper, text); });
    } catch (std::runtime_error const& error) {
        return fail("{}", error.what());
    }
}

} // namespace

void announce_standard_price(Arguments const& arguments, Price before, Price now) {
    say("The standard price is now {} credits per GiB, and was {}. Balances stay as they are, so each credit buys {}.",
        count(now), count(before), now > before ? "less" : "more");
    if (auto const posted = post_price_notice(arguments, price_notice(before, now))) {
        say("Running daemons follow within about a minute, and members are shown a notice.");
    } else {
        say("Running daemons follow within about a minute. Tell the members with `quid bank notice`, since no notice "
            "could be posted: {}",
            posted.error().message);
    }
}

} // namespace quid::cli
