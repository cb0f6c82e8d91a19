// The entries that match a search. It has a row for each, but holds only the pages that are in sight.
#pragma once

#include "quid/daemon/rpc/schema/catalogue.hpp"
#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/widgets/table.hpp"

#include <set>

namespace quid::gui {

class CatalogueModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { name, size, date, cost, seeders, demand, column_count };
    static constexpr int page_rows = 100;

    CatalogueModel(DaemonMirror& daemon, QObject* parent);

    [[nodiscard]] std::vector<Heading> const& headings() const { return headings_; }
    /// Null until its page has come.
    [[nodiscard]] api::CatalogueEntry const* entry(int row) const;
    /// Among the pages that are held.
    [[nodiscard]] std::optional<int> row_of(std::string const& hash) const;
    /// The search that the rows answer. Nothing before the first answer.
    [[nodiscard]] std::optional<api::SearchCatalogue> const& answered() const { return answered_; }
    [[nodiscard]] api::CatalogueState const& catalogue() const { return catalogue_; }
    /// Why the daemon did not answer the last question.
    [[nodiscard]] QString const& problem() const { return problem_; }

    /// The rows stay until the answer comes, and answers to earlier searches are dropped.
    void search(api::SearchCatalogue query);
    /// Holds the pages of the rows from `first` to `last` and of `chosen`, and no others.
    void look_at(int first, int last, int chosen);
    /// Asks for those pages again.
    void reload();

    [[nodiscard]] int rowCount(QModelIndex const& parent) const override;
    [[nodiscard]] int columnCount(QModelIndex const& parent) const override;
    [[nodiscard]] QVariant data(QModelIndex const& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

Q_SIGNALS:
    /// No more answers are awaited.
    void settled();

private:
    void ask();
    void accept(int page, api::SearchResults const& results);
    void set_total(int total);
    [[nodiscard]] Cell cell(api::CatalogueEntry const& listed, int column) const;

    DaemonMirror& daemon_;
    std::vector<Heading> headings_;
    /// It waits to be asked, or for its answer.
    std::optional<api::SearchCatalogue> next_;
    std::optional<api::SearchCatalogue> answered_;
    int searches_ = 0;
    bool is_asking_ = false;
    int total_ = 0;
    std::map<int, std::vector<api::CatalogueEntry>> pages_;
    std::set<int> in_sight_;
    /// In sight, and missing or old.
    std::set<int> due_;
    api::CatalogueState catalogue_;
    QString problem_;
};

} // namespace quid::gui
