#include "quid/gui/look/words.hpp"

#include <QDateTime>
#include <QLocale>
#include <QTextBoundaryFinder>

#include <cmath>

namespace quid::gui {
namespace {

struct WaitWords {
    WaitReason reason;
    char const* brief;
    /// Without one, the daemon's message has the details.
    char const* explanation = nullptr;
};

constexpr WaitWords wait_words[] = {
    {WaitReason::no_peers, QT_TRANSLATE_NOOP("Words", "Looking for peers")},
    {WaitReason::no_source, QT_TRANSLATE_NOOP("Words", "No peer is sending")},
    {WaitReason::price_above_limit, QT_TRANSLATE_NOOP("Words", "Price too high"),
     QT_TRANSLATE_NOOP("Words", "The sellers ask more than your price limit. Raise it, or wait for a cheaper seller.")},
    {WaitReason::budget_used, QT_TRANSLATE_NOOP("Words", "Budget used up"),
     QT_TRANSLATE_NOOP("Words", "The rest has to be bought, and this torrent's budget is used up. Raise it to go on.")},
    {WaitReason::spending_cap, QT_TRANSLATE_NOOP("Words", "Spending cap reached"),
     QT_TRANSLATE_NOOP("Words", "Your daily cap, or that of a label, is reached. You can raise it in the settings.")},
    {WaitReason::no_credit, QT_TRANSLATE_NOOP("Words", "Out of credits"),
     QT_TRANSLATE_NOOP("Words",
                       "You have no credits to buy the rest. Earn some by seeding, and it goes on by itself.")},
    {WaitReason::coins_tied_up, QT_TRANSLATE_NOOP("Words", "Credits on hold"),
     QT_TRANSLATE_NOOP("Words", "Your credits are on hold for other trades. It goes on when they come free.")},
    {WaitReason::coins_elsewhere, QT_TRANSLATE_NOOP("Words", "Credits are elsewhere"),
     QT_TRANSLATE_NOOP("Words", "Another of your machines holds the coins. It hands them over when it is running.")},
    {WaitReason::bank_limit, QT_TRANSLATE_NOOP("Words", "Bank's limit reached"),
     QT_TRANSLATE_NOOP("Words", "Your wallet needs other coins, and the bank allows none yet. It goes on by itself.")},
    {WaitReason::account_frozen, QT_TRANSLATE_NOOP("Words", "Account frozen"),
     QT_TRANSLATE_NOOP("Words", "Your account is frozen or closed. Ask the person who runs your community's bank.")},
    {WaitReason::superseded, QT_TRANSLATE_NOOP("Words", "Account in use elsewhere"),
     QT_TRANSLATE_NOOP("Words", "Another computer or folder has taken your account over, so this one buys nothing.")},
    {WaitReason::not_a_member, QT_TRANSLATE_NOOP("Words", "Members only"),
     QT_TRANSLATE_NOOP("Words", "It is sold in a community that you have not joined. You need an invite to buy it.")},
    {WaitReason::wallet_locked, QT_TRANSLATE_NOOP("Words", "Wallet locked"),
     QT_TRANSLATE_NOOP("Words", "Your wallet cannot get its recovery phrase, and buys nothing until it is unlocked.")},
    {WaitReason::bank_unreachable, QT_TRANSLATE_NOOP("Words", "Bank unreachable"),
     QT_TRANSLATE_NOOP("Words", "Your wallet needs the bank, and cannot reach it. Buying goes on when it is back.")},
    {WaitReason::arbiter_unreachable, QT_TRANSLATE_NOOP("Words", "Arbiter unreachable"),
     QT_TRANSLATE_NOOP("Words", "Quid has not reached your community's arbiter yet. Trading starts when it answers.")},
    {WaitReason::no_pass, QT_TRANSLATE_NOOP("Words", "No pass for today"),
     QT_TRANSLATE_NOOP("Words", "Trading needs a daily pass from the bank, and you have none. Your wallet says why.")},
    {WaitReason::wrong_clock, QT_TRANSLATE_NOOP("Words", "The clock is wrong"),
     QT_TRANSLATE_NOOP("Words", "This computer's clock is more than an hour away from the bank's. Set it to go on.")},
    {WaitReason::pieces_in_dispute, QT_TRANSLATE_NOOP("Words", "Finishing a trade"),
     QT_TRANSLATE_NOOP("Words", "A trade was interrupted. Quid is getting the key to its pieces from the arbiter.")},
    {WaitReason::key_overdue, QT_TRANSLATE_NOOP("Words", "Waiting for a key"),
     QT_TRANSLATE_NOOP("Words", "A trade was interrupted, and no key has come. Wait, or buy its pieces again.")},
    {WaitReason::sellers_banned, QT_TRANSLATE_NOOP("Words", "Sellers are banned"),
     QT_TRANSLATE_NOOP("Words", "The only sellers are banned for cheating. Wait, or lift the ban in your wallet.")},
    {WaitReason::sellers_too_old, QT_TRANSLATE_NOOP("Words", "Sellers must upgrade")},
    {WaitReason::sellers_too_new, QT_TRANSLATE_NOOP("Words", "Upgrade Quid")},
    {WaitReason::internal_error, QT_TRANSLATE_NOOP("Words", "Error in Quid")},
    {WaitReason::sellers_busy, QT_TRANSLATE_NOOP("Words", "Sellers are busy"),
     QT_TRANSLATE_NOOP("Words", "The sellers take no more orders for now. Quid keeps asking.")},
    {WaitReason::pieces_too_large, QT_TRANSLATE_NOOP("Words", "Cannot be traded")},
    {WaitReason::disk, QT_TRANSLATE_NOOP("Words", "Disk problem")},
    {WaitReason::data_missing, QT_TRANSLATE_NOOP("Words", "Files are missing")},
    {WaitReason::file_conflict, QT_TRANSLATE_NOOP("Words", "A file is in the way")},
    {WaitReason::paid_before, QT_TRANSLATE_NOOP("Words", "Bought pieces are missing")},
    {WaitReason::sold_elsewhere, QT_TRANSLATE_NOOP("Words", "Sold by another torrent")},
    {WaitReason::interface_down, QT_TRANSLATE_NOOP("Words", "Network is down")},
    {WaitReason::refused, QT_TRANSLATE_NOOP("Words", "Cannot be used")},
};

Status waiting_status(Torrent const& torrent) {
    Status status{Words::tr("Waiting"), Glyph::clock, Tone::muted, sentence(torrent.wait_message)};
    if (torrent.needs_attention()) {
        status.glyph = Glyph::alert;
        status.tone = Tone::warning;
    }
    for (auto const& words : wait_words) {
        if (torrent.wait_reason == words.reason) {
            status.text = Words::tr(words.brief);
            status.explanation = words.explanation != nullptr ? Words::tr(words.explanation) : status.explanation;
        }
    }
    if (torrent.wait_ends != 0) {
        status.explanation += ' ' + Words::tr("This ends by %1.").arg(date_text(torrent.wait_ends));
    }
    return status;
}

Status activity_status(Torrent const& torrent) {
    switch (torrent.state) {
    case TorrentState::downloading:
        return {torrent.has_metadata ? Words::tr("Downloading") : Words::tr("Fetching the file list"), Glyph::down,
                Tone::accent};
    case TorrentState::waiting:
        return waiting_status(torrent);
    case TorrentState::checking:
        return {Words::tr("Checking %1").arg(percent_text(torrent.check_progress)), Glyph::recheck, Tone::muted};
    case TorrentState::moving:
        return {Words::tr("Moving"), Glyph::folder, Tone::muted};
    case TorrentState::queued:
        return {Words::tr("Queued"), Glyph::clock, Tone::muted};
    case TorrentState::seeding:
        return {Words::tr("Seeding"), Glyph::up, Tone::earned};
    case TorrentState::finished:
        return {Words::tr("Finished"), Glyph::done, Tone::muted};
    case TorrentState::unknown:
        return {Words::tr("Busy"), Glyph::clock, Tone::muted, sentence(torrent.wait_message)};
    case TorrentState::paused:
        break;
    }
    return {Words::tr("Paused"), Glyph::pause, Tone::muted};
}

} // namespace

QString number_text(qint64 number) {
    return QLocale().toString(number);
}

QString signed_text(qint64 number) {
    return (number > 0 ? "+" : number < 0 ? "−" : "") + number_text(std::abs(number));
}

QString credits_text(qint64 credits) {
    return credits == 1 ? Words::tr("1 credit") : Words::tr("%1 credits").arg(number_text(credits));
}

QString price_text(qint64 price) {
    return price == 0 ? Words::tr("Free for members") : Words::tr("%1 per GiB").arg(credits_text(price));
}

QString price_text(Torrent const& torrent) {
    return torrent.price          ? price_text(*torrent.price)
           : torrent.has_metadata ? Words::tr("Free")
                                  : Words::tr("Not known yet");
}

QString priority_text(qint64 priority) {
    return priority > 0 ? Words::tr("High") : priority < 0 ? Words::tr("Low") : Words::tr("Normal");
}

QString torrents_text(qint64 count) {
    return count == 1 ? Words::tr("1 torrent") : Words::tr("%1 torrents").arg(number_text(count));
}

QString spending_obstacle(WalletSummary const& wallet) {
    return wallet.closed       ? Words::tr("The account is closed")
           : wallet.removed    ? Words::tr("This machine has left the account")
           : wallet.frozen     ? Words::tr("The account is frozen")
           : wallet.superseded ? Words::tr("The account is in use elsewhere")
           : wallet.locked     ? Words::tr("The wallet is locked")
                               : QString();
}

QString size_text(qint64 bytes) {
    // Three figures are enough, and keep columns narrow.
    auto scaled = bytes;
    while (scaled >= 1024) {
        scaled /= 1024;
    }
    return QLocale().formattedDataSize(bytes, scaled >= 100 ? 0 : 1);
}

QString rate_text(qint64 bytes_a_second) {
    auto amount = static_cast<double>(bytes_a_second) / api::bytes_per_kb;
    bool const is_fast = amount >= 999.5;
    amount /= is_fast ? 1000 : 1;
    auto const figure = QLocale().toString(amount, 'f', amount >= 99.95 || bytes_a_second == 0 ? 0 : 1);
    return (is_fast ? Words::tr("%1 MB/s") : Words::tr("%1 kB/s")).arg(figure);
}

QString percent_text(double share) {
    return Words::tr("%1%").arg(static_cast<int>(std::clamp(share, 0.0, 1.0) * 100));
}

QString ratio_text(double ratio) {
    constexpr double infinite = -2;
    return ratio == infinite ? "∞" : QLocale().toString(std::max(ratio, 0.0), 'f', 2);
}

QString duration_text(qint64 seconds) {
    auto const minutes = seconds / 60;
    auto const hours = minutes / 60;
    if (hours >= 48) {
        return Words::tr("%1 days").arg(number_text(hours / 24));
    }
    if (hours > 0) {
        return Words::tr("%1 h %2 min").arg(hours).arg(minutes % 60);
    }
    return minutes > 0 ? Words::tr("%1 min").arg(minutes) : Words::tr("%1 s").arg(seconds);
}

QString period_text(qint64 seconds) {
    for (auto const& [unit, one, many] : {std::tuple(86'400, Words::tr("1 day"), Words::tr("%1 days")),
                                          {3600, Words::tr("1 hour"), Words::tr("%1 hours")},
                                          {60, Words::tr("1 minute"), Words::tr("%1 minutes")}}) {
        if (seconds % unit == 0) {
            return seconds == unit ? one : many.arg(number_text(seconds / unit));
        }
    }
    return Words::tr("%1 s").arg(number_text(seconds));
}

QString rarity_text(qint64 seeders, bool is_one_ours) {
    return seeders == 1 && is_one_ours ? Words::tr("Only you") : number_text(seeders);
}

QString date_text(qint64 unix_time) {
    return QLocale().toString(QDateTime::fromSecsSinceEpoch(unix_time), Words::tr("d MMM yyyy, HH:mm"));
}

QString day_text(qint64 unix_time) {
    return QLocale().toString(QDateTime::fromSecsSinceEpoch(unix_time), Words::tr("d MMM yyyy"));
}

QString wish_text(qint64 requests, qint64 earnings) {
    auto const wish = requests == 1 ? Words::tr("A member has asked for it.")
                                    : Words::tr("Members have asked for it %1 times.").arg(number_text(requests));
    return earnings > 0 ? Words::tr("%1 Seeding it would earn you up to %2.").arg(wish, credits_text(earnings)) : wish;
}

QString excerpt(std::string const& text, qsizetype longest) {
    constexpr int longest_word = 16;
    constexpr QChar may_break_here(0x200b);
    auto const whole = many_lines(text).simplified();
    QTextBoundaryFinder letter_ends(QTextBoundaryFinder::Grapheme, whole);
    QString shown;
    int word = 0;
    for (qsizetype start = 0; start < whole.size(); start = letter_ends.position()) {
        auto const letter = whole.mid(start, letter_ends.toNextBoundary() - start);
        if (letter_ends.position() > longest) {
            return shown + "…";
        }
        word = letter == " " ? 0 : word + 1;
        shown += word > longest_word ? may_break_here + letter : letter;
    }
    return shown;
}

QString sentence(QString message) {
    message = one_line(message.trimmed());
    // A message may start with a URL or a file's name, whose case matters.
    auto const first_word = message.section(' ', 0, 0);
    if (!message.isEmpty() && std::ranges::all_of(first_word, [](QChar letter) { return letter.isLetter(); })) {
        message[0] = message[0].toUpper();
    }
    return message.isEmpty() || message.endsWith('.') || message.endsWith('?') ? message : message + '.';
}

QString sentence(Error const& error) {
    return sentence(QString::fromStdString(error.message));
}

QString plain_tip(QString const& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

Status status_of(Torrent const& torrent) {
    bool const only_money_lacks =
        torrent.wait_reason == WaitReason::budget_used || torrent.wait_reason == WaitReason::price_above_limit;
    if (torrent.needs_approval() && only_money_lacks) {
        return {Words::tr("Needs your go-ahead"), Glyph::alert, Tone::warning,
                Words::tr("This torrent costs credits. Nothing is spent until you have seen the cost and agreed.")};
    }
    auto status = activity_status(torrent);
    if (!torrent.error.isEmpty() && status.explanation.isEmpty()) {
        status.glyph = Glyph::alert;
        status.tone = Tone::danger;
        status.explanation = sentence(torrent.error);
    }
    return status;
}

} // namespace quid::gui
