#include "quid/daemon/node/files/moving.hpp"

#include "quid/base/text.hpp"

#include <ranges>

namespace quid::node {
namespace {

using Path = std::filesystem::path;

struct MoveStep {
    std::string from;
    std::string to;
    Sight sight;
    /// For a symbolic link, what it must say in its new place.
    std::optional<std::string> link_text;
    /// The torrent uses it, but it is not the torrent's to take.
    bool keeps_original = false;
    bool was_changed = false;
    std::set<std::int64_t> dependants;
};

/// The start of `path` that has as many names as `model`.
std::string start_like(std::string const& path, std::string const& model) {
    auto end = path.find('/');
    for (auto slashes = std::ranges::count(model, '/'); slashes > 0 && end != std::string::npos; --slashes) {
        end = path.find('/', end + 1);
    }
    return path.substr(0, end);
}

bool have_same_contents(Descriptor const& one, Descriptor const& other, std::string const& name) {
    std::vector<char> ours(1 << 20);
    auto theirs = ours;
    for (std::int64_t offset = 0;; offset += std::ssize(ours)) {
        auto const size = read_at(one, offset, ours, name);
        if (read_at(other, offset, theirs, name) != size || ours != theirs) {
            return false;
        }
        if (size < ours.size()) {
            return true;
        }
    }
}

class MovePlan {
public:
    explicit MovePlan(Move const& move) : source(move.layout.folder), target(move.new_folder) {
        bool const stays_in_folder = source.stamp().is_same_file(target.stamp());
        std::map<int, std::string> paths;
        for (int file = 0; file <= move.layout.part_file(); ++file) {
            auto const from = move.layout.path_of(file);
            auto const to = move.new_paths.contains(file) ? move.new_paths.at(file) : from;
            if ((from != to || !stays_in_folder) && !move.layout.is_padding(file) &&
                (move.copies_unheld_files || move.owner->holding(file))) {
                paths[file] = from;
                note_new_names(from, to);
            }
        }
        std::set<std::string> links;
        for (auto const& [file, from] : paths) {
            auto step = step_for(move, file, from);
            if (step.link_text ? links.insert(step.from).second : step.sight.kind == Sight::Kind::file) {
                steps.push_back(std::move(step));
            }
        }
    }

    Folder source;
    Folder target;
    std::vector<MoveStep> steps;
    /// Of each file, and of each folder on the way to one.
    std::map<std::string, std::string> new_names;

private:
    void note_new_names(std::string const& from, std::string const& to) {
        for (auto end = from.find('/'); end != std::string::npos; end = from.find('/', end + 1)) {
            new_names.emplace(from.substr(0, end), start_like(to, from.substr(0, end)));
        }
        new_names[from] = to;
    }

    [[nodiscard]] MoveStep step_for(Move const& move, int file, std::string const& from) const {
        auto const holding = move.owner->holding(file);
        MoveStep step{.from = from, .to = new_names.at(from), .sight = source.look(from)};
        auto const& link = step.sight.link;
        // A link in the place of the torrent's top folder may serve other torrents too.
        step.keeps_original = !holding || holding->claim == Claim::borrowed ||
                              (!link.empty() && link != from && link.find('/') == std::string::npos);
        if (!step.keeps_original) {
            step.dependants = move.owner->dependants(move.layout, source, from, step.sight);
        }
        if (move.copies_shared_files && !std::exchange(step.dependants, {}).empty()) {
            step.keeps_original = true;
        }
        if (link.empty()) {
            step.was_changed =
                holding && !holding->fits(step.sight.stamp) && !holding->stamp.looks_like(step.sight.stamp);
            return step;
        }
        if (from.substr(link.size()) != step.to.substr(new_names.at(link).size())) {
            throw std::runtime_error(fmt::format("{} lies behind the link {}, and Quid renames nothing through a link",
                                                 from, (source.path() / link).string()));
        }
        step.from = link;
        step.to = new_names.at(link);
        step.link_text = text_in_new_place(step);
        return step;
    }

    /// The link leads where it did, or to where that has moved.
    [[nodiscard]] std::string text_in_new_place(MoveStep const& step) const {
        Path const text = source.link_text(step.from).value_or("");
        auto aim = (source.path() / step.from).parent_path() / text;
        std::error_code dangles;
        aim = aim.has_filename() ? aim : aim.parent_path();
        aim = (weakly_canonical(aim.parent_path(), dangles) / aim.filename()).lexically_normal();
        if (auto const moved = new_names.find(aim.lexically_relative(source.path())); moved != new_names.end()) {
            aim = target.path() / moved->second;
        } else if (text.is_absolute()) {
            return text;
        }
        return text.is_absolute() ? aim : aim.lexically_relative((target.path() / step.to).parent_path());
    }
};

/// Originals on another drive are deleted only when all copies are on the disk.
class MoveRun {
public:
    MoveRun(Move const& move, std::stop_token stop) : move_(move), plan_(move), stop_(std::move(stop)) {
        for (auto const& [from, to] : plan_.new_names) {
            if (auto sight = plan_.source.look(from);
                sight.kind == Sight::Kind::other && sight.link.empty() && plan_.target.look(to).obstacle.empty()) {
                new_folders_[to] = std::move(sight);
            }
        }
    }

    void carry_over() {
        for (auto const& step : plan_.steps) {
            if (stop_.stop_requested()) {
                throw FileFailure("move", step.from, ECANCELED);
            }
            if (!step.was_changed) {
                carry_over(step);
            }
        }
    }

    void finish() const {
        for (auto const* const step : copied_) {
            as_far_as_possible([&] {
                auto const now = plan_.source.look(step->from).stamp;
                if (!step->keeps_original &&
                    (step->link_text || (now.is_same_file(step->sight.stamp) && now.looks_like(step->sight.stamp)))) {
                    plan_.source.remove(step->from);
                }
            });
        }
        for (auto const& [from, to] : plan_.new_names) {
            plan_.source.remove_empty_folders(from);
        }
        for (auto const& folder : new_folders_ | std::views::reverse) {
            as_far_as_possible([&] { plan_.target.set_mode_and_date(folder.first, folder.second); });
        }
    }

    void put_back() const {
        for (auto const* const step : renamed_) {
            as_far_as_possible([&] { std::ignore = plan_.target.rename(step->to, plan_.source, step->from); });
        }
        for (auto const* const step : created_) {
            as_far_as_possible([&] { plan_.target.remove(step->to); });
        }
        for (auto const& step : plan_.steps) {
            plan_.target.remove_empty_folders(step.to);
        }
    }

private:
    /// What fails here leaves a spare copy or a plain date, and loses nothing.
    static void as_far_as_possible(std::function<void()> const& work) try {
        work();
    } catch (FileFailure const&) { // NOLINT(bugprone-empty-catch)
    }

    void carry_over(MoveStep const& step) {
        auto const& [source, target] = std::tie(plan_.source, plan_.target);
        if (!is_copied_already(step)) {
            if (step.link_text) {
                target.create_link(step.to, *step.link_text);
            } else if (!step.keeps_original && source.rename(step.from, target, step.to)) {
                return renamed_.push_back(&step);
            } else {
                source.copy(step.from, target, step.to, move_.layout.scratch_name(), Folder::Existing::keep, stop_);
            }
            created_.push_back(&step);
        }
        copied_.push_back(&step);
    }

    /// By a run that was cut short.
    [[nodiscard]] bool is_copied_already(MoveStep const& step) const {
        auto const there = plan_.target.look(step.to);
        if (step.link_text) {
            return there.link == step.to && plan_.target.link_text(step.to) == step.link_text;
        }
        return there.kind == Sight::Kind::file && there.link.empty() && !there.stamp.is_same_file(step.sight.stamp) &&
               have_same_contents(plan_.source.open_to_read(step.from), plan_.target.open_to_read(step.to), step.to);
    }

    Move const& move_;
    MovePlan plan_;
    std::stop_token stop_;
    std::map<std::string, Sight> new_folders_;
    std::vector<MoveStep const*> renamed_;
    /// In both places, and of those the ones that this run put there.
    std::vector<MoveStep const*> copied_;
    std::vector<MoveStep const*> created_;
};

/// What all the moves of one request do together.
class JointPlan {
public:
    [[nodiscard]] Result<> add(Move const& move) {
        MovePlan const plan(move);
        Layout const new_layout{move.new_folder, move.layout.info};
        bool const changes_drive = plan.source.stamp().device != plan.target.stamp().device;
        for (auto const& step : plan.steps) {
            auto const from = plan.source.path() / step.from;
            auto const to = plan.target.path() / step.to;
            if (step.was_changed) {
                return fail("{} has been changed by another program: recheck {} first", from.string(), move.name);
            }
            if (auto const there = plan.target.look(step.to); !there.obstacle.empty()) {
                return fail("{} already exists: remove it, or choose another place",
                            (plan.target.path() / there.obstacle).string());
            }
            if (move.owner->is_taken(new_layout, plan.target, step.to, {})) {
                return fail("another torrent has its file at {}: choose another place", to.string());
            }
            auto const [arrival, is_new] = arrivals_.emplace(to, from);
            if (arrival->second != from) {
                return fail("{} and {} would both become {}: rename one, or move them to different folders",
                            arrival->second.string(), from.string(), to.string());
            }
            if (is_new && !step.link_text && (changes_drive || step.keeps_original)) {
                bytes_needed_[plan.target.path()] += std::min(step.sight.bytes_on_disk, step.sight.stamp.size);
            }
            auto& departure = departures_[from];
            departure.movers.insert(move.torrent);
            departure.dependants.insert(step.dependants.begin(), step.dependants.end());
        }
        return {};
    }

    [[nodiscard]] Result<> check() const {
        for (auto const& [from, departure] : departures_) {
            for (auto const other : departure.dependants) {
                if (!departure.movers.contains(other)) {
                    return fail("torrent {} uses {} too: move both with one command, or remove one", other,
                                from.string());
                }
            }
        }
        for (auto const& [to, from] : arrivals_) {
            for (auto folder = to.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
                if (arrivals_.contains(folder)) {
                    return fail("{} would be both a file and a folder: rename one of them", folder.string());
                }
            }
        }
        for (auto const& [folder, bytes] : bytes_needed_) {
            std::error_code unknown;
            if (auto const room = space(folder, unknown).available; std::cmp_less(room, bytes)) {
                return fail("No space in {}: the data needs {}, and {} is free", folder.string(), format_size(bytes),
                            format_size(static_cast<std::int64_t>(room)));
            }
        }
        return {};
    }

private:
    struct Departure {
        std::set<std::int64_t> movers;
        std::set<std::int64_t> dependants;
    };
    std::map<Path, Departure> departures_;
    std::map<Path, Path> arrivals_;
    std::map<Path, std::int64_t> bytes_needed_;
};

} // namespace

Result<> check_moves(std::vector<Move> const& moves) try {
    JointPlan plan;
    for (auto const& move : moves) {
        QUID_CHECK(plan.add(move));
    }
    return plan.check();
} catch (std::runtime_error const& failure) {
    return fail("{}", failure.what());
}

Result<> run_move(Move const& move, std::stop_token const& stop) {
    std::optional<MoveRun> run;
    try {
        run.emplace(move, stop).carry_over();
    } catch (std::runtime_error const& failure) {
        if (stop.stop_requested()) {
            return fail_for_now("the move was interrupted");
        }
        if (run) {
            run->put_back();
        }
        return fail("{}", failure.what());
    }
    run->finish();
    return {};
}

} // namespace quid::node
