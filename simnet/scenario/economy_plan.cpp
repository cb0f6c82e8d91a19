#include "quid/simnet/scenario/economy_plan.hpp"

#include "quid/simnet/scenario/section.hpp"

#include <fmt/format.h>

namespace quid::sim {
namespace {

constexpr Duration an_hour = std::chrono::hours(1);
constexpr Duration a_day = std::chrono::days(1);
constexpr Duration a_year = std::chrono::days(365);
constexpr std::int64_t most_members = 10'000;
constexpr std::int64_t most_entries = 10'000;
constexpr std::int64_t most_seedboxes = 100;
constexpr std::int64_t most_credits = 100'000'000;
constexpr double most_wants = 1'000'000;
constexpr double widest_spread = 3;

void read_catalogue(Section section, CataloguePlan& plan, Duration length) {
    section.duration("publish_every", plan.publish_every, std::chrono::minutes(1), a_year);
    section.size("size", plan.size, mebibyte, 100 * gibibyte);
    section.number("size_spread", plan.size_spread, 0, widest_spread);
    section.integer("pieces", plan.pieces, 1, 100'000);
    section.number("rush", plan.rush, 0, most_members);
    section.duration("half_life", plan.half_life, an_hour, a_year);
    section.number("yearly", plan.yearly, 0, most_members);
    section.number("popularity_spread", plan.popularity_spread, 0, widest_spread);
    section.duration("old_after", plan.old_after, {}, a_year);
    section.finish();
    auto const entries = length / plan.publish_every;
    if (entries > most_entries) {
        section.refuse("publish_every", fmt::format("that makes more than {} torrents", most_entries));
    }
    auto const years = std::chrono::duration<double>(length) / a_year;
    if (static_cast<double>(entries) * (plan.rush + plan.yearly * years / 2) > most_wants) {
        section.refuse("rush", fmt::format("with `yearly`, that makes more than {} downloads", most_wants));
    }
}

void read_members(Section section, MembersPlan& plan) {
    section.integer("count", plan.count, 2, most_members);
    section.integer("grant", plan.grant, 0, most_credits);
    section.number("activity_spread", plan.activity_spread, 0, widest_spread);
    section.rate("upload", plan.upload);
    section.rate("download", plan.download);
    section.number("online", plan.online, 0, 1);
    section.duration("session", plan.session, an_hour, a_year);
    section.duration("patience", plan.patience, an_hour, 30 * a_day);
    section.number("requests", plan.requests, 0, 1);
    section.number("price_sensitivity", plan.price_sensitivity, 0, 20);
    section.duration("keep_for", plan.keep_for);
    section.number("mind_income", plan.mind_income, 0, 1);
    section.number("rent", plan.rent, 0, most_credits);
    section.duration("looks_back", plan.looks_back, a_day, a_year);
    section.number("mind_credit", plan.mind_credit, 0, 1);
    section.integer("credit_target", plan.credit_target, 0, most_credits);
    section.finish();
}

void read_seedboxes(Section section, SeedboxesPlan& plan, Comparison comparison) {
    plan.count = comparison == Comparison::seedboxes ? 1 : 0;
    section.integer("count", plan.count, static_cast<std::int64_t>(plan.count), most_seedboxes);
    section.integer("rivals", plan.rivals, 0, most_seedboxes);
    section.choice("rivals_pick", pick_names, plan.rivals_pick);
    section.integer("credit", plan.credit, 0, most_credits);
    section.size("space", plan.space, 0, 100'000 * gibibyte);
    section.integer("budget", plan.budget, 0, most_credits);
    section.duration("period", plan.period, an_hour, a_year);
    section.duration("trial", plan.trial, an_hour, a_year);
    section.rate("upload", plan.upload);
    section.rate("download", plan.download);
    section.duration("looks_every", plan.looks_every, std::chrono::seconds(10), an_hour);
    section.duration("new_for", plan.new_for, {}, a_year);
    section.finish();
}

void read_patron(Section section, PatronPlan& plan) {
    // Each round is an event, and a round pays only a few credits.
    constexpr std::int64_t most_in_a_day = 1'000'000;
    section.duration("period", plan.period, an_hour, a_year);
    section.integer("budget", plan.budget, 0, most_in_a_day * plan.period / a_day);
    section.integer("most_seeders", plan.most_seeders, 1, most_members);
    section.finish();
}

} // namespace

std::optional<EconomyPlan> read_economy(Section& root) {
    auto const comparison = root.choice("compare", comparison_names);
    if (!comparison) {
        return std::nullopt;
    }
    EconomyPlan plan{.comparison = static_cast<Comparison>(*comparison)};
    root.duration("warm_up", plan.warm_up, {}, 2 * a_year);
    root.duration("duration", plan.duration, a_day, 2 * a_year);
    read_catalogue(root.table("catalogue"), plan.catalogue, plan.length());
    read_members(root.table("members"), plan.members);
    read_seedboxes(root.table("seedbox"), plan.seedbox, plan.comparison);
    if (plan.comparison == Comparison::support) {
        read_patron(root.table("patron"), plan.patron);
    }
    return plan;
}

} // namespace quid::sim
