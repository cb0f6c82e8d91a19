#pragma once

#include "quid/daemon/rpc/schema/catalogue.hpp"
#include "quid/gui/dialogs/cost_panel.hpp"

namespace quid::gui {

/// A torrent that the user may add.
struct Candidate {
    api::TorrentSource source;
    api::Inspection inspection;
    /// If it is paid.
    std::optional<Quote> quote;
    /// For a link that the catalogue knows.
    std::optional<api::CatalogueEntry> entry;

    [[nodiscard]] QString name() const { return one_line(entry ? entry->name : inspection.name); }
    [[nodiscard]] bool is_sold_to(WalletSummary const& wallet) const;
};

/// Takes a path, a link or a hash. It blocks: for a worker.
[[nodiscard]] Result<Candidate> inspect_source(rpc::Client const& client, QString const& typed, std::int64_t max_price);
/// What to call a source that could not be read.
[[nodiscard]] QString source_name(QString const& typed);

} // namespace quid::gui
