#include "quid/gui/dialogs/candidate.hpp"

#include "quid/base/text.hpp"
#include "quid/gui/dialogs/publish_dialog.hpp"
#include "quid/gui/dialogs/torrent_dialogs.hpp"

#include <QFileInfo>

namespace quid::gui {
namespace {

/// The catalogue knows the size of a community's link, and the link of a bare hash. A link that names no community
/// stays an ordinary one, whoever has published its hash.
void look_up(rpc::Client const& client, QString const& typed, Candidate& candidate) {
    bool const is_hash = !typed.contains(':');
    if (is_hash || candidate.inspection.link_terms) {
        candidate.entry = find_entry(client, candidate.inspection.hash);
    }
    if (is_hash && candidate.entry) {
        candidate.source.filename = candidate.entry->magnet;
    }
}

} // namespace

bool Candidate::is_sold_to(WalletSummary const& wallet) const {
    auto const& facts = inspection.facts;
    return entry || (facts && facts->sale && wallet.member && facts->sale->community == wallet.community);
}

/// A file is read here and sent whole, because the daemon may be on another machine.
Result<Candidate> inspect_source(rpc::Client const& client, QString const& typed, std::int64_t max_price) {
    api::TorrentSource source{.filename = typed.toStdString()};
    if (typed.startsWith('/')) {
        QUID_TRY(contents, read_file(typed.toStdString(), max_torrent_file_bytes));
        source = {.metainfo = to_base64(contents)};
    }
    QUID_TRY(inspection, client.call(api::InspectTorrent{source}));
    if (inspection.metainfo) {
        // What is added is then what was shown, and the URL is fetched once.
        source = {.metainfo = std::exchange(inspection.metainfo, std::nullopt)};
    }
    Candidate candidate{source, inspection};
    if (!inspection.facts) {
        look_up(client, typed, candidate);
    }
    if (candidate.entry || (inspection.facts && inspection.facts->sale)) {
        api::GetCost question{.source = candidate.source, .max_price = max_price};
        if (candidate.entry) {
            // A seller who asks more than the entry says needs the user's word.
            question.max_price = std::min(max_price, candidate.entry->price);
            question.size = candidate.entry->size;
        }
        QUID_TRY(answer, client.call(question));
        candidate.quote = {question, answer};
    }
    return candidate;
}

QString source_name(QString const& typed) {
    return one_line(typed.startsWith('/') ? QFileInfo(typed).fileName() : typed.left(60));
}

} // namespace quid::gui
