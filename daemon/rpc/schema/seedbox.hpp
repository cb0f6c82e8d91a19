// The seedbox that earns by itself. The settings whose names start with "seedbox-" switch it on and bound it.
// Sizes are bytes, amounts are credits, and prices are credits per GiB.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

/// A choice is `yours` once the user has added or changed its torrent, and `removed` if the user removed it.
enum class ChoiceState { buying, seeding, dropped, yours, removed, unknown };

constexpr auto names_of(ChoiceState /*any*/) {
    using enum ChoiceState;
    return std::to_array<Named<ChoiceState>>(
        {{buying, "buying"}, {seeding, "seeding"}, {dropped, "dropped"}, {yours, "yours"}, {removed, "removed"}});
}

struct SeedboxChoice {
    std::string hash;
    /// A stranger wrote it.
    std::string name;
    /// Of its torrent, while the seedbox has it.
    std::optional<std::int64_t> id;
    std::int64_t size = 0;
    ChoiceState state{};
    UnixTime chosen = 0;
    /// Why it was chosen, as a sentence.
    std::string reason;
    std::optional<UnixTime> ended;
    /// Why the seedbox no longer has it, as a sentence.
    std::string ending;
    /// These two count until it ended.
    std::int64_t cost = 0;
    std::int64_t earned = 0;
    /// What it asks now, or asked last.
    std::int64_t price = 0;

    bool operator==(SeedboxChoice const&) const = default;

    static constexpr void keys(auto& key) {
        key("hash", &SeedboxChoice::hash);
        key("name", &SeedboxChoice::name);
        key("id", &SeedboxChoice::id, nullable);
        key("size", &SeedboxChoice::size);
        key("state", &SeedboxChoice::state);
        key("chosen", &SeedboxChoice::chosen);
        key("reason", &SeedboxChoice::reason);
        key("ended", &SeedboxChoice::ended, nullable);
        key("ending", &SeedboxChoice::ending);
        key("cost", &SeedboxChoice::cost);
        key("earned", &SeedboxChoice::earned);
        key("price", &SeedboxChoice::price);
    }
};

struct SeedboxReport {
    bool is_on = false;
    /// What it is doing, or why it buys nothing, as a sentence.
    std::string status;
    /// Where new choices go.
    std::string folder;
    std::int64_t space = 0;
    std::int64_t space_used = 0;
    std::int64_t budget = 0;
    /// What it spent in the last period, and what its unfinished choices may still spend.
    std::int64_t budget_used = 0;
    std::int64_t period_seconds = 0;
    /// Of all its choices so far.
    std::int64_t cost = 0;
    std::int64_t earned = 0;
    /// Those that it has, and then the last 200 that ended. Each part has the newest first.
    std::vector<SeedboxChoice> choices;

    bool operator==(SeedboxReport const&) const = default;

    static constexpr void keys(auto& key) {
        key("on", &SeedboxReport::is_on);
        key("status", &SeedboxReport::status);
        key("folder", &SeedboxReport::folder);
        key("space", &SeedboxReport::space);
        key("space_used", &SeedboxReport::space_used);
        key("budget", &SeedboxReport::budget);
        key("budget_used", &SeedboxReport::budget_used);
        key("period_seconds", &SeedboxReport::period_seconds);
        key("cost", &SeedboxReport::cost);
        key("earned", &SeedboxReport::earned);
        key("choices", &SeedboxReport::choices);
    }
};

struct GetSeedbox : Nothing {
    static constexpr Method<SeedboxReport> method{"seedbox-get", Reading::question};
};

/// Makes one of the seedbox's torrents the user's, so that it is never dropped.
struct KeepChoice {
    static constexpr Method<> method{"seedbox-keep"};
    std::string hash;

    static constexpr void keys(auto& key) { key("hash", &KeepChoice::hash, mandatory); }
};

} // namespace quid::api
