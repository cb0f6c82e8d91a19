#include "quid/gui/torrents/torrent_model.hpp"

#include <cmath>
#include <unordered_set>

namespace quid::gui {
namespace {

using Column = TorrentModel::Column;

/// A tracker may not have counted those that are connected.
std::optional<qint64> known_seeders(Torrent const& torrent) {
    return torrent.seeders_connected > torrent.seeders.value_or(0) ? torrent.seeders_connected : torrent.seeders;
}

/// What a column sorts by. Ties go by name.
double sort_value(Torrent const& torrent, Column column) {
    constexpr double endless = std::numeric_limits<double>::infinity();
    auto const real = [](qint64 value) { return static_cast<double>(value); };
    switch (column) {
    case Column::size:
        return real(torrent.size);
    case Column::progress:
        return torrent.progress;
    case Column::status:
        return static_cast<int>(torrent.state) + (torrent.needs_attention() ? 0 : 0.5);
    case Column::down:
        return real(torrent.down_rate);
    case Column::up:
        return real(torrent.up_rate);
    case Column::time_left:
        return torrent.seconds_left < 0 ? endless : real(torrent.seconds_left);
    case Column::ratio:
        return torrent.ratio < -1 ? endless : torrent.ratio;
    case Column::spent:
        return real(torrent.spent);
    case Column::earned:
        return real(torrent.earned);
    case Column::lately:
        return real(torrent.earned_lately);
    case Column::seeders:
        return real(known_seeders(torrent).value_or(std::numeric_limits<qint64>::max()));
    case Column::downloaders:
        return real(torrent.downloaders.value_or(-1));
    case Column::availability:
        return torrent.availability.value_or(endless);
    case Column::completed:
        return real(torrent.completed);
    case Column::last_active:
        return real(torrent.last_active);
    case Column::priority:
        return real(torrent.bandwidth_priority);
    case Column::downloaded:
        return real(torrent.downloaded);
    case Column::uploaded:
        return real(torrent.uploaded);
    case Column::peers:
        return real(torrent.peers);
    case Column::price:
        return real(torrent.price.value_or(-1));
    case Column::added:
        return real(torrent.added);
    case Column::queue:
        return real(torrent.queue_position);
    default:
        return 0;
    }
}

QString cell_text(Torrent const& torrent, Column column) {
    auto const unless_zero = [](qint64 value, auto text_of) { return value > 0 ? text_of(value) : QString(); };
    switch (column) {
    case Column::name:
        return torrent.name;
    case Column::size:
        return unless_zero(torrent.size, size_text);
    case Column::progress:
        return percent_text(torrent.progress);
    case Column::status:
        return status_of(torrent).text;
    case Column::down:
        return unless_zero(torrent.is_complete() ? 0 : torrent.down_rate, rate_text);
    case Column::up:
        return unless_zero(torrent.up_rate, rate_text);
    case Column::time_left:
        return unless_zero(torrent.seconds_left, duration_text);
    case Column::ratio:
        return ratio_text(torrent.ratio);
    case Column::spent:
        return unless_zero(torrent.spent, number_text);
    case Column::earned:
        return unless_zero(torrent.earned, number_text);
    case Column::lately:
        return unless_zero(torrent.earned_lately, number_text);
    case Column::seeders:
        if (auto const seeders = known_seeders(torrent)) {
            return rarity_text(*seeders, torrent.state == TorrentState::seeding && torrent.is_whole &&
                                             torrent.seeders_connected == 0);
        }
        return {};
    case Column::downloaders:
        return torrent.downloaders ? number_text(*torrent.downloaders) : QString();
    case Column::availability:
        // 0.999 copies are not one.
        return torrent.availability ? ratio_text(std::floor(*torrent.availability * 100) / 100) : QString();
    case Column::completed:
        return unless_zero(torrent.completed, date_text);
    case Column::last_active:
        return unless_zero(torrent.last_active, date_text);
    case Column::tracker:
        return torrent.tracker;
    case Column::priority:
        return priority_text(torrent.bandwidth_priority);
    case Column::downloaded:
        return unless_zero(torrent.downloaded, size_text);
    case Column::uploaded:
        return unless_zero(torrent.uploaded, size_text);
    case Column::peers:
        return unless_zero(torrent.peers, number_text);
    case Column::price:
        return torrent.price > 0 ? number_text(torrent.price.value_or(0)) : price_text(torrent);
    case Column::labels:
        return one_line(torrent.labels.join(", "));
    case Column::added:
        return date_text(torrent.added);
    default:
        return number_text(torrent.queue_position + 1);
    }
}

Tone cell_tone(Torrent const& torrent, Column column) {
    if (column == Column::status) {
        auto const tone = status_of(torrent).tone;
        return tone == Tone::warning || tone == Tone::danger ? tone : Tone::muted;
    }
    return column == Column::spent                                ? Tone::spent
           : column == Column::earned || column == Column::lately ? Tone::earned
           : torrent.is_stopped()                                 ? Tone::muted
                                                                  : Tone::text;
}

QString column_meaning(Column column) {
    switch (column) {
    case Column::spent:
    case Column::earned:
        return TorrentModel::tr("In credits, since the torrent was added");
    case Column::lately:
        return TorrentModel::tr("The credits that it earned in the last 7 days");
    case Column::seeders:
        return TorrentModel::tr("Those who have all of it, as its trackers count them. The fewer, the rarer it is.");
    case Column::downloaders:
        return TorrentModel::tr("Those who are downloading it, as its trackers count them");
    case Column::availability:
        return TorrentModel::tr("The copies among you and the connected peers. Below 1, none of them has some piece.");
    default:
        return {};
    }
}

} // namespace

TorrentModel::TorrentModel(DaemonMirror const& daemon, QObject* parent)
    : QAbstractTableModel(parent), daemon_(daemon), headings_{{tr("Name")},
                                                              {tr("Size"), 10, true, 8},
                                                              {tr("Progress"), 14},
                                                              {tr("Status"), 24},
                                                              {tr("Down"), 10, true, 9},
                                                              {tr("Up"), 10, true, 7},
                                                              {tr("Time left"), 10, true, 6},
                                                              {tr("Ratio"), 6, true, 1},
                                                              {tr("Spent"), 7, true, 5},
                                                              {tr("Earned"), 8, true, 4},
                                                              {tr("Peers"), 7, true, 1},
                                                              {tr("Price per GiB"), 17, true, 1},
                                                              {tr("Labels"), 14, false, 1},
                                                              {tr("Added"), 20, false, 1},
                                                              {tr("Queue"), 7, true, 1},
                                                              {tr("Lately"), 7, true, 2},
                                                              {tr("Seeders"), 9, true, 3},
                                                              {tr("Downloaders"), 13, true, 1},
                                                              {tr("Availability"), 12, true, 1},
                                                              {tr("Completed"), 20, false, 1},
                                                              {tr("Last active"), 20, false, 1},
                                                              {tr("Tracker"), 22, false, 1},
                                                              {tr("Bandwidth priority"), 19, false, 1},
                                                              {tr("Downloaded"), 12, true, 1},
                                                              {tr("Uploaded"), 10, true, 1}} {}

TorrentModel::Rows TorrentModel::wanted_rows() const {
    using Entry = std::pair<double, TorrentPtr const*>;
    std::vector<Entry> entries;
    for (auto const& [id, torrent] : daemon_.torrents()) {
        if (filter_.admits(*torrent)) {
            entries.emplace_back(sort_value(*torrent, sort_column_), &torrent);
        }
    }
    bool const ascending = sort_order_ == Qt::AscendingOrder;
    std::ranges::sort(entries, [&](Entry const& left, Entry const& right) {
        if (left.first != right.first) {
            return (left.first < right.first) == ascending;
        }
        auto const& one = **left.second;
        auto const& other = **right.second;
        if (sort_column_ == labels && one.labels != other.labels) {
            return (one.labels < other.labels) == ascending;
        }
        if (sort_column_ == tracker && one.tracker != other.tracker) {
            return (one.tracker < other.tracker) == ascending;
        }
        auto const order = one.sort_name.compare(other.sort_name);
        return order == 0 ? one.id < other.id : (order < 0) == (ascending || sort_column_ != name);
    });
    Rows rows;
    rows.reserve(entries.size());
    std::ranges::transform(entries, std::back_inserter(rows), [](Entry const& entry) { return *entry.second; });
    return rows;
}

// Newcomers join at the end and leavers go from the end, so that a view hears of three changes at most.
void TorrentModel::refresh() {
    auto wanted = wanted_rows();
    auto const kept = static_cast<int>(wanted.size());
    auto const missing_from = [](Rows const& rows, Rows const& candidates) {
        std::unordered_set<int> present(rows.size());
        std::ranges::transform(rows, std::inserter(present, present.end()), &Torrent::id);
        Rows missing;
        std::ranges::copy_if(candidates, std::back_inserter(missing),
                             [&](TorrentPtr const& each) { return !present.contains(each->id); });
        return missing;
    };
    if (auto const newcomers = missing_from(rows_, wanted); !newcomers.empty()) {
        beginInsertRows({}, rowCount({}), static_cast<int>(rows_.size() + newcomers.size()) - 1);
        rows_.insert(rows_.end(), newcomers.begin(), newcomers.end());
        endInsertRows();
    }
    if (rowCount({}) > kept) {
        std::ranges::copy(missing_from(wanted, rows_), std::back_inserter(wanted));
    }
    rearrange(std::move(wanted));
    if (rowCount({}) > kept) {
        beginRemoveRows({}, kept, rowCount({}) - 1);
        rows_.resize(kept);
        endRemoveRows();
    }
    if (kept > 0) {
        Q_EMIT dataChanged(index(0, 0), index(kept - 1, column_count - 1));
    }
}

void TorrentModel::rearrange(Rows rows) {
    if (std::ranges::equal(rows, rows_, {}, &Torrent::id, &Torrent::id)) {
        rows_ = std::move(rows);
        return;
    }
    Q_EMIT layoutAboutToBeChanged({}, VerticalSortHint);
    std::unordered_map<int, int> row_of(rows.size());
    for (int row = 0; auto const& torrent : rows) {
        row_of[torrent->id] = row++;
    }
    auto const before = persistentIndexList();
    QModelIndexList after;
    for (auto const& old : before) {
        after.append(createIndex(row_of[rows_[old.row()]->id], old.column()));
    }
    rows_ = std::move(rows);
    changePersistentIndexList(before, after);
    Q_EMIT layoutChanged({}, VerticalSortHint);
}

void TorrentModel::set_filter(Filter filter) {
    filter_ = std::move(filter);
    refresh();
}

void TorrentModel::sort(int column, Qt::SortOrder order) {
    sort_column_ = static_cast<Column>(std::clamp(column, 0, column_count - 1));
    sort_order_ = order;
    refresh();
}

int TorrentModel::rowCount(QModelIndex const& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int TorrentModel::columnCount(QModelIndex const& parent) const {
    return parent.isValid() ? 0 : column_count;
}

QVariant TorrentModel::data(QModelIndex const& index, int role) const {
    auto const& torrent = *rows_[index.row()];
    auto const column = static_cast<Column>(index.column());
    switch (role) {
    case Qt::DisplayRole:
        return cell_text(torrent, column);
    case Qt::TextAlignmentRole:
        return alignment_of(headings_[column]);
    case Qt::ForegroundRole:
        return colour(cell_tone(torrent, column));
    case Qt::DecorationRole:
        if (column == name) {
            auto const shown = status_of(torrent);
            return icon(shown.glyph, shown.tone);
        }
        return {};
    case Qt::ToolTipRole:
        return plain_tip(column == name ? torrent.name : column == status ? status_of(torrent).explanation : QString());
    default:
        return {};
    }
}

QVariant TorrentModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal) {
        return {};
    }
    if (role == Qt::ToolTipRole) {
        return column_meaning(static_cast<Column>(section));
    }
    return role == Qt::DisplayRole         ? headings_[section].title
           : role == Qt::TextAlignmentRole ? alignment_of(headings_[section])
                                           : QVariant();
}

} // namespace quid::gui
