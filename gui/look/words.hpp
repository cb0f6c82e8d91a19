// Figures and states, as people read them.
#pragma once

#include "quid/gui/link/snapshot.hpp"
#include "quid/gui/look/icons.hpp"

#include <QCoreApplication>

namespace quid::gui {

/// The translation context of text that belongs to no class.
struct Words {
    Q_DECLARE_TR_FUNCTIONS(Words)
};

[[nodiscard]] QString number_text(qint64 number);
/// "+12" or "−12".
[[nodiscard]] QString signed_text(qint64 number);
[[nodiscard]] QString credits_text(qint64 credits);
[[nodiscard]] QString price_text(qint64 price);
/// A magnet link may turn out to be paid, so its price is not known before its files are.
[[nodiscard]] QString price_text(Torrent const& torrent);
/// Of a file or a torrent: -1, 0 or 1.
[[nodiscard]] QString priority_text(qint64 priority);
[[nodiscard]] QString torrents_text(qint64 count);
/// Why the wallet cannot spend its credit. Empty if it can.
[[nodiscard]] QString spending_obstacle(WalletSummary const& wallet);
[[nodiscard]] QString size_text(qint64 bytes);
/// In the unit in which limits are typed.
[[nodiscard]] QString rate_text(qint64 bytes_a_second);
/// Never rounds up to 100%.
[[nodiscard]] QString percent_text(double share);
[[nodiscard]] QString ratio_text(double ratio);
[[nodiscard]] QString duration_text(qint64 seconds);
/// Exact, in the largest unit that divides it: "1 day", "36 hours".
[[nodiscard]] QString period_text(qint64 seconds);
/// How many members seed a torrent.
[[nodiscard]] QString rarity_text(qint64 seeders, bool is_one_ours);
[[nodiscard]] QString date_text(qint64 unix_time);
[[nodiscard]] QString day_text(qint64 unix_time);
/// How often members have asked for a torrent, and what seeding it would earn.
[[nodiscard]] QString wish_text(qint64 requests, qint64 earnings);
/// The first `longest` letters of a stranger's text, as one paragraph that a label can wrap whatever its words.
[[nodiscard]] QString excerpt(std::string const& text, qsizetype longest);

/// One of the daemon's messages, with a capital and a full stop.
[[nodiscard]] QString sentence(QString message);
[[nodiscard]] QString sentence(Error const& error);
/// Qt reads markup in tool tips. This one shows `text` as it is.
[[nodiscard]] QString plain_tip(QString const& text);

struct Status {
    QString text;
    Glyph glyph;
    Tone tone;
    /// For a torrent that waits or has an error: the cause and the way out.
    QString explanation;
};

[[nodiscard]] Status status_of(Torrent const& torrent);

} // namespace quid::gui
