#include "quid/daemon/cli/operator.hpp"

namespace quid::cli {

Command::Action on_stores(std::function<Result<>(services::OpenStores const&, Arguments const&)> action) {
    return [action = std::move(action)](Arguments const& arguments) -> Result<> {
        QUID_TRY(folder, services::ServerFolder::open(arguments.dir(), services::ServerRole::bank));
        QUID_TRY(stores, folder.open_stores());
        QUID_CHECK(action(stores, arguments));
        if (folder.have_moved(stores)) {
            return fail("the bank moved to another database meanwhile: check whether this took effect there");
        }
        return {};
    };
}

Command::Action on_bank(Result<> (*action)(bank::Bank&, Arguments const&)) {
    return on_stores([action](services::OpenStores const& stores, Arguments const& arguments) {
        return action(*stores.bank, arguments);
    });
}

Command::Action on_catalogue(Result<> (*action)(catalogue::server::Keeper&, Arguments const&)) {
    return [action](Arguments const& arguments) -> Result<> {
        QUID_TRY(folder, services::ServerFolder::open(arguments.dir(), services::ServerRole::bank));
        return services::ServerCatalogue(folder).use(
            [&](catalogue::server::Keeper& keeper) { return action(keeper, arguments); });
    };
}

bank::AccountNumber account_argument(Arguments const& arguments) {
    constexpr auto last = static_cast<std::int64_t>(bank::AccountNumber::last);
    return static_cast<bank::AccountNumber>(arguments.integer("ACCOUNT", 1, last).value());
}

Command& add_account_command(Command& bank, std::string name, std::string summary) {
    return bank.subcommand(std::move(name), std::move(summary))
        .with_dir()
        .argument("ACCOUNT", "The account's number, as `quid bank accounts` shows it");
}

} // namespace quid::cli
