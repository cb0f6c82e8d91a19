#include "quid/daemon/node/torrents/torrent.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/files/arriving.hpp"
#include "quid/daemon/node/playing/media_type.hpp"
#include "quid/daemon/node/wait_reasons.hpp"
#include "quid/p2p/plugin/paid_mark.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

template <class T>
std::optional<T> limit_in_force(LimitMode mode, T own, bool session_has_one, T session) {
    if (mode == LimitMode::own) {
        return own;
    }
    return mode == LimitMode::session && session_has_one ? std::optional(session) : std::nullopt;
}

/// libtorrent's average takes a minute to reach zero.
std::int64_t rate_if_recent(int rate, Instant last_byte) {
    return rate > 0 && wall_clock() - last_byte < std::chrono::seconds(3) ? rate : 0;
}

std::string quote_in_words(p2p::Quote const& quote, Torrent const& torrent) {
    auto const agreed = torrent.record.past_standards.agreed;
    auto const cause = agreed < torrent.standard_price && !torrent.record.money.max_price
                           ? fmt::format("the standard price has risen from {} to {} since it was added, and ",
                                         count(agreed), count(torrent.standard_price))
                           : "";
    return cause + fmt::format("the sellers' price is above this torrent's limit; the cheapest is {0} credits per GiB, "
                               "or {1} for the rest: "
                               "`quid set {2} --max-price {0}{3}` takes it",
                               count(quote.price), count(quote.cost), torrent.id,
                               quote.budget ? fmt::format(" --budget {}", count(*quote.budget)) : "");
}

} // namespace

void Torrent::set_info(std::shared_ptr<lt::torrent_info const> new_info) {
    info = std::move(new_info);
    size = real_size(*info);
    auto const real = real_files(*info);
    file_count = real.size();
    has_media = std::ranges::any_of(real, [&](int file) {
        auto const name = info->files().file_name(lt::file_index_t(file));
        return media_type_of(without_unfinished_mark(*info, file, {name.data(), name.size()})).has_value();
    });
    mark = p2p::read_paid_mark(*info);
}

std::string Torrent::name() const {
    if (!record.placement.name.empty()) {
        return record.placement.name;
    }
    return info ? info->name() : record.link_name.empty() ? hash() : record.link_name;
}

std::optional<p2p::PaidMark> Torrent::community_mark() const {
    auto whole = combined(mark, record.outer_mark);
    if (!whole) {
        return whole;
    }
    p2p::TorrentTerms const selling{
        .price = record.money.price, .standard_price = standard_price, .past_standards = record.past_standards};
    // A price that we only pass on stays exactly as it came, so that rounding cannot make it drift.
    if (auto const asked = stance_of(selling, whole, trade.tally.average_price()).price.value();
        asked != at_standard(whole->price, standard_price)) {
        whole->price = relative_to(asked, standard_price);
    }
    return whole;
}

std::string Torrent::link() const {
    auto const whole = community_mark();
    return magnet_link(record, name(), whole ? p2p::OuterMark{whole->community, whole->price} : p2p::OuterMark());
}

bool Torrent::stays_among_members(Settings const& settings) const {
    return community_mark() && !settings.community_torrents_in_dht;
}

FileChoice Torrent::file_choice(std::size_t file) const {
    return file < record.files.size() ? record.files[file] : FileChoice();
}

std::vector<bool> Torrent::wanted_files() const {
    std::vector<bool> wanted(info->num_files());
    std::size_t listed = 0;
    for (auto const file : real_files(*info)) {
        wanted[file] = file_choice(listed++).wanted;
    }
    return wanted;
}

std::int64_t Torrent::wanted_bytes() const {
    auto const wanted = wanted_files();
    std::int64_t bytes = 0;
    for (auto const file : info->files().file_range()) {
        bytes += wanted[static_cast<int>(file)] ? info->files().file_size(file) : 0;
    }
    return bytes;
}

bool Torrent::is_wanted_running() const {
    return record.run == RunChoice::queued || record.run == RunChoice::forced;
}

bool Torrent::is_running() const {
    return handle && !(status.flags & lt::torrent_flags::paused);
}

bool Torrent::is_being_surveyed() const {
    return info && files.needs_survey && !files.trouble && !record.destination;
}

bool Torrent::is_settled() const {
    bool const awaits_completion = files.access && status.is_finished && !is_complete() && arrival.error.empty();
    return files.job == FileState::Job::none && !is_checked_by_libtorrent() && !awaits_completion;
}

bool Torrent::lacks_paid_data() const {
    return files.is_missing() ? trade.tally.bought_bytes > 0 : files.access && trade.paid_bytes_missing > 0;
}

bool Torrent::is_checked_by_libtorrent() const {
    return handle && info &&
           (status.state == lt::torrent_status::checking_files ||
            status.state == lt::torrent_status::checking_resume_data);
}

bool Torrent::is_complete() const {
    if (!handle || is_checking()) {
        return record.completed && totals.wanted_done == totals.wanted && !must_arrive();
    }
    return info && status.is_finished && (record.completed || files.completion == FileState::Completion::done) &&
           !must_arrive();
}

bool Torrent::must_arrive() const {
    auto const wants_a_marked_file = [&] {
        auto const wanted = wanted_files();
        return std::ranges::any_of(record.placement.renamed, [&](RenamedFile const& file) {
            return wanted[file.index] && without_unfinished_mark(*info, file.index, file.path) != file.path;
        });
    };
    if (record.final_folder.empty() &&
        (record.completed || !info || record.placement.renamed.empty() || !wants_a_marked_file())) {
        return false;
    }
    // A torrent of which no file is chosen yet has its download still before it.
    return record.files.empty() || std::ranges::any_of(record.files, &FileChoice::wanted);
}

bool Torrent::awaits_arrival() const {
    return files.access && status.is_finished && !files.needs_survey && !record.destination && must_arrive();
}

bool Torrent::has_disk_trouble() const {
    return handle && (status.errc || status.flags & lt::torrent_flags::upload_mode);
}

std::int64_t Torrent::have() const {
    return std::max<std::int64_t>(std::min(std::max(status.total_done, totals.wanted_done), size) - trade.damage.bytes,
                                  0);
}

std::int64_t Torrent::left() const {
    // The last blocks count as done before their piece has passed its check.
    auto const lacking = is_complete() || !info ? 0 : std::max<std::int64_t>(totals.wanted - totals.wanted_done, 1);
    return lacking + std::min(trade.damage.bytes, totals.wanted_done);
}

double Torrent::progress() const {
    if (is_complete() && trade.damage.pieces.empty()) {
        return 1;
    }
    return totals.wanted > 0 ? 1 - static_cast<double>(left()) / static_cast<double>(totals.wanted) : 0;
}

std::int64_t Torrent::free_bytes() const {
    auto const traded = trade.tally.bought_bytes + trade.tally.bartered_in_bytes;
    return std::min(totals.free_downloaded + trade.tally.free_in_bytes, std::max<std::int64_t>(have() - traded, 0));
}

std::int64_t Torrent::downloaded() const {
    return totals.free_downloaded + trade.tally.received_bytes();
}

std::int64_t Torrent::uploaded() const {
    return totals.free_uploaded + trade.tally.sent_bytes();
}

std::int64_t Torrent::download_rate() const {
    return is_running() && !is_complete()
               ? rate_if_recent(status.download_payload_rate, free_received) + trade.download_rate
               : 0;
}

std::int64_t Torrent::upload_rate() const {
    return is_running() ? rate_if_recent(status.upload_payload_rate, free_sent) + trade.upload_rate : 0;
}

double Torrent::ratio() const {
    return totals.wanted > 0 ? static_cast<double>(uploaded()) / static_cast<double>(totals.wanted) : -1;
}

Duration Torrent::idle_for(Instant now) const {
    return now - std::max(totals.last_active, started);
}

std::optional<double> Torrent::ratio_limit(Settings const& settings) const {
    return limit_in_force(record.limits.ratio_mode, static_cast<double>(record.limits.ratio_thousandths) / 1000,
                          settings.ratio_limit_enabled, settings.ratio_limit);
}

std::optional<Duration> Torrent::idle_limit(Settings const& settings) const {
    using std::chrono::minutes;
    return limit_in_force(record.limits.idle_mode, minutes(record.limits.idle_minutes), settings.idle_limit_enabled,
                          minutes(settings.idle_limit));
}

std::optional<Duration> Torrent::time_limit(Settings const& settings) const {
    using std::chrono::minutes;
    return limit_in_force(record.limits.time_mode, minutes(record.limits.time_minutes),
                          settings.seed_time_limit.has_value(), minutes(settings.seed_time_limit.value_or(0)));
}

p2p::TorrentTerms Torrent::terms(Settings const& settings) const {
    auto const& money = record.money;
    auto const suggested = combined(mark, record.outer_mark);
    auto const listed = suggested || money.price ? record.listed : std::nullopt;
    auto const agreed = record.past_standards.agreed;
    Price usual_limit{settings.max_price.value_or(count(agreed))};
    if (listed) {
        usual_limit = std::min(usual_limit, at_standard(listed->price, agreed));
    } else if (suggested && suggested->price == Price::free) {
        usual_limit = Price::free; // whoever takes what is offered for free has not agreed to pay for it
    }
    p2p::TorrentTerms terms{.price = money.price,
                            .max_price = money.max_price.value_or(usual_limit),
                            .budget = money.budget,
                            .labels = record.labels,
                            .outer_mark = record.outer_mark,
                            .listed = listed,
                            .standard_price = standard_price,
                            .past_standards = record.past_standards};
    if (settings.default_budget) {
        terms.default_budget_cap = Credits{*settings.default_budget};
    }
    if (money.free_rate) {
        terms.free_rate = *money.free_rate * bytes_per_kb;
    }
    return terms;
}

api::TorrentState Torrent::state() const {
    using enum api::TorrentState;
    if (is_moving() || (awaits_arrival() && arrival.error.empty())) {
        return moving;
    }
    if (wait().reason != api::WaitReason::none) {
        return waiting;
    }
    switch (activity) {
    case Activity::paused:
        return record.run == RunChoice::seeded_enough ? finished : paused;
    case Activity::check_queued:
    case Activity::checking:
        return checking;
    case Activity::download_queued:
    case Activity::seed_queued:
        return queued;
    case Activity::downloading:
        return downloading;
    case Activity::seeding:
        break;
    }
    return seeding;
}

Wait Torrent::wait() const {
    if (!is_wanted_running() || is_moving() || is_being_surveyed()) {
        return {};
    }
    if (record.destination) {
        return {api::WaitReason::data_missing, local_error()};
    }
    if (!refusal.empty()) {
        return {api::WaitReason::refused, refusal};
    }
    if (files.trouble || files.sold_under || has_disk_trouble()) {
        return {files.is_missing()                   ? api::WaitReason::data_missing
                : has_conflict()                     ? api::WaitReason::file_conflict
                : files.sold_under && !files.trouble ? api::WaitReason::sold_elsewhere
                                                     : api::WaitReason::disk,
                local_error()};
    }
    if (awaits_arrival()) {
        return arrival.error.empty() ? Wait() : Wait{api::WaitReason::disk, arrival.error};
    }
    if (offline) {
        return {api::WaitReason::interface_down,
                "the network interface named in the settings is down; nothing is sent until it is back"};
    }
    if (activity != Activity::downloading || rate_if_recent(status.download_payload_rate, free_received) > 0) {
        return {};
    }
    if (trade.waiting != p2p::WaitReason::none && trade.peers_sending == 0) {
        bool const has_quote = trade.waiting == p2p::WaitReason::price_above_limit && trade.quote;
        return {public_reason(trade.waiting),
                has_quote ? quote_in_words(*trade.quote, *this) : std::string(explain(trade.waiting)), trade.wait_ends};
    }
    if (status.num_peers == 0) {
        if (auto why = members ? members->why_alone(wall_clock()) : ""; !why.empty()) {
            return {api::WaitReason::no_peers, std::move(why)};
        }
        auto const answer = tracker_error();
        return {api::WaitReason::no_peers, answer.empty()
                                               ? "no peers have been found yet"
                                               : "no peers have been found, and the tracker says: " + answer};
    }
    if (trade.peers_sending == 0 && idle_for(wall_clock()) > std::chrono::seconds(20)) {
        if (auto why = members ? members->want_of_seeds() : ""; !why.empty()) {
            return {api::WaitReason::no_source, std::move(why)};
        }
        return {api::WaitReason::no_source, info ? "the connected peers lack the missing pieces, or do not send them"
                                                 : "no connected peer has sent the torrent's list of files"};
    }
    return {};
}

std::vector<api::Remedy> Torrent::remedies() const {
    using enum api::Remedy;
    if (record.destination || is_being_surveyed() || may_buy_again ||
        (files.trouble && files.trouble->kind == Trouble::Kind::drive_missing)) {
        return {};
    }
    if (has_conflict()) {
        return files.trouble->can_replace ? std::vector{keep_both, replace} : std::vector{keep_both};
    }
    if (lacks_paid_data()) {
        return {buy_again};
    }
    return files.is_missing() || !trade.damage.pieces.empty() ? std::vector{recheck} : std::vector<api::Remedy>();
}

std::string Torrent::local_error() const {
    if (!awaited_drive.empty()) {
        return fmt::format("its move to {} waits for the drive at {}: mount it, or say where the data is now",
                           record.destination->folder, awaited_drive);
    }
    if (!refusal.empty()) {
        return refusal;
    }
    if (files.trouble) {
        return files.trouble->message;
    }
    if (files.sold_under) {
        return fmt::format(
            "it would give away data that torrent {} sells: name a price for it, or remove one of the two",
            *files.sold_under);
    }
    if (handle && status.errc && disk_error.empty()) {
        return status.errc.message();
    }
    if (has_disk_trouble()) {
        return disk_error.empty() ? "the disk cannot be written" : disk_error;
    }
    if (auto const& damage = trade.damage; !damage.pieces.empty()) {
        auto const first = lt::piece_index_t(static_cast<int>(*damage.pieces.begin()));
        return fmt::format("{} of its data is damaged on the disk and no longer offered, the first of it in {}: check "
                           "the files to repair them",
                           format_size(damage.bytes),
                           info->files().file_path(info->files().file_index_at_piece(first)));
    }
    return move_error.empty() ? arrival.error : move_error;
}

std::string Torrent::tracker_error() const {
    if ((members && members->headcount()) ||
        std::ranges::any_of(tracker_replies, [](auto const& entry) { return entry.second.works(); })) {
        return {};
    }
    for (auto const& tracker : record.trackers) {
        auto const reply = tracker_replies.find(tracker.url);
        if (reply != tracker_replies.end() && !reply->second.refusal.empty()) {
            return reply->second.refusal;
        }
    }
    return {};
}

} // namespace quid::node
