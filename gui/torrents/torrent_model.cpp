#include "quid/gui/torrents/torrent_model.hpp"

#include <unordered_set>

namespace quid::gui {
namespace {

using Column = TorrentModel::Column;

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
        return torrent.seeders ? real(*torrent.seeders) : endless;
    case Column::peers:
        return real(torrent.peers);
    case Column::price:
        return real(torrent.price);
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
        return torrent.seeders ? rarity_text(*torrent.seeders, torrent.state == TorrentState::seeding) : QString();
    case Column::peers:
        return unless_zero(torrent.peers, number_text);
    case Column::price:
        return torrent.price > 0 ? number_text(torrent.price) : TorrentModel::tr("Free");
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

} // namespace

TorrentModel::TorrentModel(DaemonMirror const& daemon, QObject* parent)
    : QAbstractTableModel(parent), daemon_(daemon), headings_{{tr("Name"), 24},
                                                              {tr("Size"), 10, true},
                                                              {tr("Progress"), 17},
                                                              {tr("Status"), 19},
                                                              {tr("Down"), 11, true},
                                                              {tr("Up"), 11, true},
                                                              {tr("Time left"), 10, true},
                                                              {tr("Ratio"), 6, true},
                                                              {tr("Spent"), 7, true},
                                                              {tr("Earned"), 8, true},
                                                              {tr("Peers"), 7, true},
                                                              {tr("Price per GiB"), 13, true},
                                                              {tr("Labels"), 14},
                                                              {tr("Added"), 20},
                                                              {tr("Queue"), 7, true},
                                                              {tr("Lately"), 7, true},
                                                              {tr("Seeders"), 9, true}} {}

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
    if (role == Qt::ToolTipRole && (section == spent || section == earned)) {
        return tr("In credits, since the torrent was added");
    }
    if (role == Qt::ToolTipRole && (section == lately || section == seeders)) {
        return section == lately ? tr("The credits that it earned in the last 7 days")
                                 : tr("The members who seed it now. The fewer, the rarer it is.");
    }
    return role == Qt::DisplayRole         ? headings_[section].title
           : role == Qt::TextAlignmentRole ? alignment_of(headings_[section])
                                           : QVariant();
}

} // namespace quid::gui
