#include "quid/gui/browse/catalogue_model.hpp"

namespace quid::gui {

CatalogueModel::CatalogueModel(DaemonMirror& daemon, QObject* parent)
    : QAbstractTableModel(parent), daemon_(daemon),
      headings_{{tr("Name")},           {tr("Size"), 11, true, 3}, {tr("Date"), 13, true, 1},
                {tr("Cost"), 10, true}, {tr("Seeders"), 9, true},  {tr("Demand"), 9, true, 2}} {}

api::CatalogueEntry const* CatalogueModel::entry(int row) const {
    auto const page = pages_.find(row / page_rows);
    bool const is_held = row >= 0 && page != pages_.end() && row % page_rows < std::ssize(page->second);
    return is_held ? &page->second[row % page_rows] : nullptr;
}

std::optional<int> CatalogueModel::row_of(std::string const& hash) const {
    for (auto const& [page, entries] : pages_) {
        if (auto const found = std::ranges::find(entries, hash, &api::CatalogueEntry::hash); found != entries.end()) {
            return page * page_rows + static_cast<int>(found - entries.begin());
        }
    }
    return std::nullopt;
}

void CatalogueModel::search(api::SearchCatalogue query) {
    next_ = std::move(query);
    ++searches_;
    ask();
}

void CatalogueModel::look_at(int first, int last, int chosen) {
    std::set<int> pages;
    for (int page = std::max(first, 0) / page_rows; page <= std::max(last, 0) / page_rows; ++page) {
        pages.insert(page);
    }
    if (chosen >= 0) {
        pages.insert(chosen / page_rows);
    }
    std::erase_if(pages_, [&](auto const& held) { return !pages.contains(held.first); });
    std::erase_if(due_, [&](int page) { return !pages.contains(page); });
    std::ranges::set_difference(pages, in_sight_, std::inserter(due_, due_.end()));
    in_sight_ = std::move(pages);
    if (!next_) {
        ask();
    }
}

void CatalogueModel::reload() {
    due_ = in_sight_;
    ask();
}

/// One question at a time, so that quick typing or scrolling never queues work for the daemon.
void CatalogueModel::ask() {
    if (is_asking_ || (!next_ && (!answered_ || due_.empty()))) {
        return;
    }
    is_asking_ = true;
    int const page = next_ ? 0 : due_.extract(due_.begin()).value();
    auto question = next_ ? *next_ : *answered_;
    question.offset = std::int64_t{page} * page_rows;
    question.limit = page_rows;
    daemon_.connection().ask(question, this, [this, page, asked = searches_](Result<api::SearchResults> const& reply) {
        if (asked == searches_) {
            problem_ = reply ? QString() : sentence(reply.error());
            if (reply) {
                accept(page, *reply);
            }
        }
        is_asking_ = false;
        if (reply || asked != searches_) {
            ask();
        }
        if (!is_asking_) {
            Q_EMIT settled();
        }
    });
}

void CatalogueModel::accept(int page, api::SearchResults const& results) {
    catalogue_ = results.catalogue;
    auto const total = static_cast<int>(results.total);
    if (next_) {
        beginResetModel();
        answered_ = std::exchange(next_, std::nullopt);
        total_ = total;
        pages_ = {{0, results.entries}};
        in_sight_ = {0};
        due_.clear();
        endResetModel();
        return;
    }
    if (in_sight_.contains(page)) {
        pages_[page] = results.entries;
    }
    set_total(total);
    if (int const first = page * page_rows; first < total_) {
        Q_EMIT dataChanged(index(first, 0), index(std::min(first + page_rows, total_) - 1, column_count - 1));
    }
}

void CatalogueModel::set_total(int total) {
    if (total > total_) {
        beginInsertRows({}, total_, total - 1);
        total_ = total;
        endInsertRows();
    } else if (total < total_) {
        beginRemoveRows({}, total, total_ - 1);
        total_ = total;
        endRemoveRows();
    }
}

int CatalogueModel::rowCount(QModelIndex const& parent) const {
    return parent.isValid() ? 0 : total_;
}

int CatalogueModel::columnCount(QModelIndex const& parent) const {
    return parent.isValid() ? 0 : column_count;
}

Cell CatalogueModel::cell(api::CatalogueEntry const& listed, int column) const {
    switch (column) {
    case name:
        return {one_line(listed.name), 0, Tone::text};
    case size:
        return {size_text(listed.size)};
    case date:
        return {day_text(listed.date), 0, Tone::muted};
    case cost:
        return listed.price == 0 ? Cell{tr("Free"), 0, Tone::earned} : Cell{number_text(listed.cost), 0, Tone::spent};
    case seeders:
        return !catalogue_.knows_seeders
                   ? Cell{"?", 0, Tone::muted}
                   : Cell{number_text(listed.seeders), 0, listed.seeders > 0 ? Tone::text : Tone::warning};
    default:
        auto const wanting = listed.downloaders + listed.requests;
        return {wanting > 0 ? number_text(wanting) : QString()};
    }
}

QVariant CatalogueModel::data(QModelIndex const& index, int role) const {
    auto const* const listed = entry(index.row());
    bool const is_name = index.column() == name;
    if (listed == nullptr) {
        return role == Qt::DisplayRole && is_name ? QString("…") : QVariant();
    }
    switch (role) {
    case Qt::DisplayRole:
        return cell(*listed, index.column()).text;
    case Qt::ForegroundRole:
        return colour(cell(*listed, index.column()).tone);
    case Qt::ToolTipRole:
        return is_name ? plain_tip(one_line(listed->name)) : QVariant();
    case Qt::DecorationRole:
        return !is_name           ? QVariant()
               : listed->is_ours  ? icon(Glyph::share, Tone::accent)
               : listed->is_added ? icon(Glyph::done, Tone::earned)
                                  : icon(Glyph::file, Tone::muted);
    case Qt::TextAlignmentRole:
        return alignment_of(headings_[index.column()]);
    default:
        return {};
    }
}

QVariant CatalogueModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
    switch (role) {
    case Qt::DisplayRole:
        return headings_[section].title;
    case Qt::TextAlignmentRole:
        return alignment_of(headings_[section]);
    case Qt::InitialSortOrderRole:
        return static_cast<int>(section == name ? Qt::AscendingOrder : Qt::DescendingOrder);
    case Qt::ToolTipRole:
        return section == cost      ? tr("In credits, at the price that its publisher asks")
               : section == seeders ? tr("Members who are online and have all of it")
               : section == demand  ? tr("Members who are downloading it, and requests for it")
                                    : QVariant();
    default:
        return {};
    }
}

} // namespace quid::gui

#include "moc_catalogue_model.cpp"
