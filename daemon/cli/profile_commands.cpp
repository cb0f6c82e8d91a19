// What the operator says of the community: its name, its contact, its notices and its tracker.
#include "quid/base/files.hpp"
#include "quid/daemon/cli/operator.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/tracker/description.hpp"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

namespace quid::cli {
namespace {

Result<> describe_community(catalogue::server::Keeper& keeper, Arguments const& arguments) {
    catalogue::server::Description const description{arguments.text("--name"), arguments.text("--contact")};
    if (description.name || description.contact) {
        QUID_CHECK(keeper.change_profile([&](catalogue::Profile& profile) { return description.apply_to(profile); }));
    }
    auto const profile = keeper.profile();
    if (arguments.has("--json")) {
        print_json(nlohmann::json{{"name", profile.name}, {"contact", profile.contact}});
    } else {
        say("Name:     {}", profile.name.empty() ? "none" : profile.name);
        say("Contact:  {}", profile.contact.empty() ? "none" : profile.contact);
    }
    return {};
}

void list_operator_notices(catalogue::Profile const& profile, Arguments const& arguments) {
    auto listed = nlohmann::json::array();
    Table table({">Notice", "Date", "Text"});
    for (auto const& notice : profile.notices) {
        auto const date = std::chrono::system_clock::to_time_t(notice.date);
        listed.push_back({{"notice", notice.number}, {"date", date}, {"text", notice.text}});
        for (bool is_first = true; auto const& line : split(notice.text, '\n')) {
            table.add({is_first ? std::to_string(notice.number) : "",
                       is_first ? fmt::format("{:%F}", fmt::localtime(date)) : "", line});
            is_first = false;
        }
    }
    if (arguments.has("--json")) {
        print_json(listed);
    } else {
        listed.empty() ? say("There are no notices.") : table.print();
    }
}

Result<> manage_notices(catalogue::server::Keeper& keeper, Arguments const& arguments) {
    auto const unwanted = arguments.integer("--remove", 1, UINT32_MAX);
    if (unwanted && arguments.has("TEXT")) {
        throw UsageError("give either a text or --remove");
    }
    std::string done;
    if (unwanted) {
        QUID_CHECK(keeper.remove_notice(static_cast<std::uint32_t>(*unwanted)));
        done = "The notice is removed.";
    } else if (arguments.has("TEXT")) {
        QUID_TRY(number, keeper.post_notice(wall_clock(), fmt::format("{}", fmt::join(arguments.all("TEXT"), " "))));
        done = fmt::format("Members will see notice {0}. `quid bank notice --remove {0}` takes it away.", number);
    }
    done.empty() || arguments.has("--json") ? list_operator_notices(keeper.profile(), arguments) : print_line(done);
    return {};
}

Result<> name_member_tracker(catalogue::server::Keeper& keeper, Arguments const& arguments) {
    if (auto const typed = arguments.text("FILE")) {
        std::optional<community::Server> chosen;
        if (*typed != "here") {
            QUID_TRY(text, read_file(arguments.path("FILE").value(), 1 << 16));
            QUID_TRY(described, tracker::parse_description(as_text(text)));
            chosen = described;
        }
        QUID_CHECK(keeper.change_profile([&](catalogue::Profile& profile) {
            profile.tracker = chosen;
            return Result<>();
        }));
    }
    auto const named = keeper.profile().tracker;
    say("Members use the tracker {}.", named ? "at " + named->url : "in the bank's server");
    return {};
}

} // namespace

void add_profile_commands(Command& bank) {
    bank.subcommand("describe", "Show or change the community's name and contact")
        .with_dir()
        .with_json()
        .option("--name", "TEXT", "The community's name, which members see")
        .option("--contact", "TEXT", "How members reach you, such as an e-mail address")
        .runs(on_catalogue(describe_community));
    bank.subcommand("notice", "Post a notice to all members, remove one, or list them")
        .with_dir()
        .with_json()
        .argument("TEXT", "What to tell them", Given::repeated)
        .option("--remove", "N", "Remove the notice with this number")
        .runs(on_catalogue(manage_notices));
    bank.subcommand("tracker", "Show or choose where the community's tracker runs")
        .with_dir()
        .argument("FILE", "The file from `quid tracker init`, or `here` for the bank's server", Given::optional)
        .runs(on_catalogue(name_member_tracker));
}

} // namespace quid::cli
