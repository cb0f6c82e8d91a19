// The dialogs that put a torrent in the catalogue, change or withdraw its entry, and report somebody else's.
#pragma once

#include "quid/daemon/rpc/schema/catalogue.hpp"
#include "quid/gui/widgets/dialog.hpp"

class QFormLayout;
class QPlainTextEdit;

namespace quid::gui {

/// What a publisher says of a torrent, beside its name.
class ListingFields {
    Q_DECLARE_TR_FUNCTIONS(ListingFields)

public:
    /// Adds its rows to `form`.
    explicit ListingFields(QFormLayout* form);

    void fill(std::string const& description, std::vector<std::string> const& tags);
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::vector<std::string> tags() const;

private:
    QPlainTextEdit* description_;
    QLineEdit* tags_;
};

/// Who will see an entry, and what they learn.
[[nodiscard]] QString publishing_terms();
void tell_publication(Notice& notice, api::Published const& published);

/// Whether the daemon would publish it now.
[[nodiscard]] bool can_publish(DaemonMirror const& daemon, Torrent const& torrent);
/// For a torrent in the list. It shows the entry that the torrent has, if that was published here.
void open_publishing(QWidget* parent, DaemonMirror& daemon, Torrent const& torrent);
/// For an entry that was published here, or else with the words for a new one.
QDialog* open_entry_editor(QWidget* parent, DaemonMirror& daemon, api::CatalogueEntry const& entry);
QDialog* open_withdrawal(QWidget* parent, DaemonMirror& daemon, api::CatalogueEntry const& entry);
QDialog* open_report(QWidget* parent, DaemonMirror& daemon, api::CatalogueEntry const& entry);

/// Looks in the daemon's copy of the catalogue. It blocks: for a worker.
[[nodiscard]] std::optional<api::CatalogueEntry> find_entry(rpc::Client const& client, std::string const& hash);

} // namespace quid::gui
