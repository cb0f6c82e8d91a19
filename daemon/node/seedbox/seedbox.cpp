// Seedbox: the upkeep of its choices, and its report.
#include "quid/daemon/node/seedbox/seedbox.hpp"

#include "quid/base/random.hpp"
#include "quid/base/text.hpp"
#include "quid/base/ticker.hpp"
#include "quid/daemon/node/methods/methods.hpp"
#include "quid/daemon/node/seedbox/folders.hpp"
#include "quid/daemon/node/seedbox/wording.hpp"

#include <spdlog/spdlog.h>

#include <random>
#include <ranges>

namespace quid::node {
namespace {

constexpr Duration seedbox_tick = std::chrono::seconds(1);
/// A kill loses this much of the run time at most.
constexpr Duration seedbox_save_pause = std::chrono::minutes(1);
/// After a failure, and after a purchase. It too is less with a short trial.
constexpr Duration short_pause_between_rounds = std::chrono::seconds(10);
constexpr std::size_t most_ended_choices_shown = 200;

/// A minute on average, and less with a trial of under a week. At random, so that seedboxes do not move in step.
Duration pause_between_rounds(Duration trial) {
    constexpr int rounds_in_a_trial = 7 * 24 * 60;
    auto const usual = std::clamp<Duration>(trial / rounds_in_a_trial, 2 * seedbox_tick, std::chrono::minutes(1));
    SecureGenerator generator;
    return Duration(std::uniform_int_distribution(usual.count() / 2, usual.count() * 3 / 2)(generator));
}

std::optional<Price> price_bound(std::optional<std::int64_t> setting) {
    return setting ? std::optional(Price{*setting}) : std::nullopt;
}

} // namespace

void halt_seedbox_purchases(Library& library) {
    auto const is_too_large = [](Torrent const& torrent) {
        return torrent.size > torrent.record.listed.value_or(p2p::ListedTerms()).bytes;
    };
    auto const lock = library.enter_quietly();
    Library::Selection active;
    std::ranges::copy_if(library.torrents().queue(), std::back_inserter(active), [&](Torrent const* torrent) {
        return torrent->record.is_seedbox_choice &&
               (torrent->record.money.budget != Credits{} || (is_too_large(*torrent) && torrent->is_wanted_running()));
    });
    if (!active.empty()) {
        library.adjust(active, [&](Torrent const& torrent, Record& record) {
            record.money.budget = Credits{};
            record.run = is_too_large(torrent) ? RunChoice::paused : record.run;
        });
    }
}

Seedbox::Seedbox(Library& library, catalogue::Copy& copy, SeedboxStore& store, std::function<Credits()> credit)
    : library_(library), copy_(copy), store_(store), credit_(std::move(credit)), policy_(SecureGenerator()()) {}

std::jthread Seedbox::run() {
    return repeat(seedbox_tick, [this, complaint = std::string()]() mutable {
        try {
            tick();
            complaint.clear();
        } catch (std::exception const& error) {
            if (std::exchange(complaint, error.what()) != complaint) {
                spdlog::error("The seedbox failed, and will try again: {}", complaint);
            }
            set_status(followed_, fmt::format("It failed, and will try again: {}.", complaint));
            try {
                halt_seedbox_purchases(library_);
            } catch (std::exception const& also) {
                spdlog::debug("The seedbox cannot stop its purchases yet: {}", also.what());
            }
        }
    });
}

void Seedbox::add_methods(rpc::Methods& methods) {
    methods.add<api::GetSeedbox>([this](auto const&) { return report(); });
    methods.add<api::KeepChoice>([this](auto const& request) { return keep(request.hash); });
}

Seedbox::Orders Seedbox::orders() const {
    auto const& settings = library_.settings();
    auto const standard = library_.standard_price();
    return {.is_on = settings.seedbox,
            .rules = {.space = settings.seedbox_space * mebibyte,
                      .budget = Credits{settings.seedbox_budget},
                      .lowest = price_bound(settings.seedbox_lowest_price),
                      .highest = price_bound(settings.seedbox_highest_price),
                      .max_price = price_bound(settings.max_price).value_or(standard),
                      .standard = standard,
                      .trial = std::chrono::minutes(settings.seedbox_trial_minutes)},
            .period = std::chrono::minutes(settings.seedbox_period_minutes),
            .folder = seedbox_folder(settings)};
}

RunTime Seedbox::run_time() const {
    return run_time_at_start_ + std::chrono::duration_cast<Duration>(Clock::now() - started_);
}

Torrent* Seedbox::torrent_of(Choice const& choice) {
    auto* const torrent = library_.torrents().find(to_hex(choice.torrent));
    return torrent != nullptr && torrent->id == choice.id && torrent->record.is_seedbox_choice ? torrent : nullptr;
}

void Seedbox::tick() {
    auto const current = [&] {
        auto const lock = library_.enter_quietly();
        return orders();
    }();
    if (!store_.problem().empty()) {
        halt_seedbox_purchases(library_);
        return set_status(current, fmt::format("It cannot work: {}.", store_.problem()));
    }
    auto const space_before = space_used(choices_);
    follow_torrents(current);
    finish_drops();
    release_budgets(current);
    // A list of files has come, and needs more than there is.
    bool const has_overflowed = space_used(choices_) > std::max(space_before, current.rules.space);
    if (current == followed_ && run_time() < next_round_ && !has_overflowed) {
        return;
    }
    next_round_ = run_time() + short_pause_between_rounds;
    set_status(current, current == followed_ ? status_ : "");
    measure_leftovers();
    auto const choices_before = choices_.size();
    auto const outcome = current.is_on ? play_round(current) : p2p::Restraint::nothing_wanted;
    auto const pause = pause_between_rounds(current.rules.trial);
    next_round_ =
        run_time() +
        (outcome && choices_.size() == choices_before ? pause : std::min(pause / 3, short_pause_between_rounds));
    set_status(current, outcome ? explain_restraint(*outcome) : fmt::format("It waits: {}.", outcome.error().message));
}

void Seedbox::follow_torrents(Orders const& orders) {
    auto const now = run_time();
    bool const is_due = now - saved_ >= seedbox_save_pause;
    std::vector<Choice> changed;
    std::set<std::int64_t> known;
    Takings::Totals totals;
    auto lock = library_.enter_quietly();
    for (auto const& before : choices_ | std::views::filter(&Choice::is_open)) {
        // Another program has written to its files.
        if (auto* const own = torrent_of(before); own != nullptr && own->has_conflict()) {
            library_.change({own}, [](Torrent const&, Record&) {});
        }
        auto const* const torrent = library_.torrents().find(to_hex(before.torrent));
        auto choice = before;
        choice.follow(torrent, now);
        if (choice.is_open()) {
            known.insert(choice.id);
            totals[choice.number] = choice.earned;
            // A trial begins anew after a time in which the torrent had no chance.
            bool const is_held_up =
                !torrent->is_wanted_running() || torrent->offline || !(orders.is_on || choice.is_whole);
            choice.progressed = is_held_up && is_due ? now : choice.progressed;
        }
        if (choice != before) {
            changed.push_back(std::move(choice));
        }
    }
    // A kill came between the adding and the note of it, or the store was lost.
    for (auto const* const torrent : library_.torrents().queue()) {
        if (torrent->record.is_seedbox_choice && !known.contains(torrent->id)) {
            changed.push_back(choice_of(*torrent, now));
        }
    }
    lock.unlock();
    bool const time_matters =
        !known.empty() || budget_used(choices_, orders.period, saved_) > Credits{} || orders.is_on;
    if (!changed.empty() || (is_due && time_matters)) {
        commit(std::move(changed));
    }
    if (is_due) {
        saved_ = now;
    }
    takings_.note(totals, now, orders.rules.trial);
}

/// A torrent may spend only while its choice is stored, its true size is known and fits, and the budget covers it.
void Seedbox::release_budgets(Orders const& orders) {
    bool const may_spend = orders.is_on && space_used(choices_) <= orders.rules.space &&
                           budget_used(choices_, orders.period, run_time()) <= orders.rules.budget;
    auto const lock = library_.enter_quietly();
    Library::Selection changing;
    std::map<std::int64_t, Credits> budgets;
    for (auto const& choice : choices_ | std::views::filter(&Choice::is_open)) {
        auto* const torrent = torrent_of(choice);
        if (torrent == nullptr) {
            continue;
        }
        bool const is_cleared = may_spend && choice.file_count > 0 && torrent->size <= choice.size;
        auto const budget = choice.last_payable ? choice.spent : is_cleared ? choice.allowance : Credits{};
        if (torrent->record.money.budget != budget) {
            changing.push_back(torrent);
            budgets[torrent->id] = budget;
        }
    }
    if (!changing.empty()) {
        library_.adjust(changing,
                        [&](Torrent const& torrent, Record& record) { record.money.budget = budgets.at(torrent.id); });
    }
}

void Seedbox::finish_drops() {
    std::vector<Choice> leaving;
    std::ranges::copy_if(choices_, std::back_inserter(leaving),
                         [](Choice const& choice) { return choice.fate == Fate::leaving; });
    for (auto& choice : leaving) {
        auto const removed = library_.remove(
            [&](TorrentList& /*all*/) {
                auto* const torrent = torrent_of(choice);
                return torrent != nullptr ? Library::Selection{torrent} : Library::Selection();
            },
            true);
        if (!removed) {
            spdlog::warn("The seedbox: {}", printable(removed.error().message));
        }
        {
            auto const lock = library_.enter_quietly();
            choice.follow(library_.torrents().find(to_hex(choice.torrent)), run_time());
        }
        commit({choice});
    }
    if (!leaving.empty()) {
        measure_leftovers();
    }
}

/// What a kill or a failing drive kept from being deleted still takes up the seedbox's space.
void Seedbox::measure_leftovers() {
    std::int64_t bytes = 0;
    std::vector<Choice> cleared;
    for (auto const& choice : choices_) {
        if ((choice.fate != Fate::dropped && choice.fate != Fate::removed) || choice.folder.empty()) {
            continue;
        }
        // What the user kept of a removed torrent is the user's.
        if (auto const left = clear_away(choice.folder); left && choice.fate == Fate::dropped) {
            bytes += std::min(*left, choice.size);
        } else {
            cleared.push_back(choice);
            cleared.back().folder.clear();
        }
    }
    if (!cleared.empty()) {
        commit(std::move(cleared));
    }
    std::scoped_lock const lock(mutex_);
    leftover_bytes_ = bytes;
}

void Seedbox::commit(std::vector<Choice> changed) {
    auto last_number = choices_.empty() ? 0 : choices_.back().number;
    for (auto& choice : changed) {
        choice.number = choice.number == 0 ? ++last_number : choice.number;
    }
    store_.save(changed, run_time());
    std::scoped_lock const lock(mutex_);
    for (auto& choice : changed) {
        auto const place = std::ranges::lower_bound(choices_, choice.number, {}, &Choice::number);
        if (place == choices_.end()) {
            spdlog::info("The seedbox chose {}. {}", printable(choice.name), why_chosen(choice));
            choices_.push_back(std::move(choice));
            continue;
        }
        if (place->is_open() && !choice.is_open()) {
            spdlog::info("The seedbox no longer has {}, which cost {} and earned {}. {}", printable(choice.name),
                         count(choice.spent), count(choice.earned), why_ended(choice));
        }
        *place = std::move(choice);
    }
}

void Seedbox::set_status(Orders const& orders, std::string status) {
    std::scoped_lock const lock(mutex_);
    followed_ = orders;
    status_ = std::move(status);
}

api::SeedboxReport Seedbox::report() {
    auto const library_lock = library_.enter();
    auto const current = orders();
    auto const now = run_time();
    std::unique_lock lock(mutex_);
    auto choices = choices_;
    api::SeedboxReport report{.is_on = current.is_on,
                              .status = !current.is_on                             ? "It buys and drops nothing."
                                        : current == followed_ && !status_.empty() ? status_
                                                                                   : "It is looking at the catalogue.",
                              .folder = current.folder,
                              .space = current.rules.space,
                              .space_used = leftover_bytes_,
                              .budget = count(current.rules.budget),
                              .period_seconds = current.period / std::chrono::seconds(1)};
    if (leftover_bytes_ > 0) {
        report.status +=
            fmt::format(" Dropped torrents have left {} in its folder, which count as used until you delete "
                        "or move them.",
                        format_size(leftover_bytes_));
    }
    lock.unlock();

    std::vector<api::SeedboxChoice> ended;
    for (auto& choice : std::views::reverse(choices)) {
        if (choice.is_open()) {
            choice.follow(library_.torrents().find(to_hex(choice.torrent)), now);
        }
        report.cost += count(choice.spent);
        report.earned += count(choice.earned);
        if (choice.is_open()) {
            report.space_used += choice.space();
            report.choices.push_back(shown_choice(choice));
        } else if (ended.size() < most_ended_choices_shown) {
            ended.push_back(shown_choice(choice));
        }
    }
    std::ranges::move(ended, std::back_inserter(report.choices));
    report.budget_used = count(budget_used(choices, current.period, now));
    return report;
}

Result<api::Nothing> Seedbox::keep(std::string const& hash) {
    auto const lock = library_.enter();
    auto const named = select_torrents(library_.torrents(), api::Selection(hash));
    if (named.size() != 1 || !named.front()->record.is_seedbox_choice) {
        return fail("the seedbox does not have that torrent: `quid seedbox` lists those that it has");
    }
    library_.change(named, [](Torrent const&, Record&) {});
    return {};
}

} // namespace quid::node
