#include "quid/gui/window/intake.hpp"

#include "quid/gui/dialogs/batch_dialog.hpp"
#include "quid/gui/dialogs/share_dialog.hpp"
#include "quid/gui/wallet/gift_dialogs.hpp"
#include "quid/gui/wallet/welcome_dialog.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QApplication>
#include <QClipboard>
#include <QFileInfo>
#include <QLineEdit>
#include <QMimeData>
#include <QRegularExpression>
#include <QUrl>

namespace quid::gui {
namespace {

bool is_invite(QString const& text) {
    return text.left(10).contains("quid://", Qt::CaseInsensitive);
}

} // namespace

QStringList sources_in(QString const& text) {
    // An invite may have been wrapped in a mail.
    if (is_invite(text.trimmed())) {
        return {text.trimmed()};
    }
    static QRegularExpression const source("^(magnet:|https?://|file://|/|[0-9a-f]{40}$|[a-z2-7]{32}$)",
                                           QRegularExpression::CaseInsensitiveOption);
    // A path or a name in a link may have spaces of its own.
    static QRegularExpression const gap(
        R"([\r\n]+|\s+(?=magnet:|https?://|file://|(?:[0-9a-f]{40}|[a-z2-7]{32})(?:\s|$)))",
        QRegularExpression::CaseInsensitiveOption);
    QStringList found;
    for (auto const& line : text.split(gap)) {
        if (source.match(line.trimmed()).hasMatch()) {
            found.append(line.trimmed());
        }
    }
    return found;
}

QStringList sources_in(QMimeData const& data) {
    QStringList found;
    for (auto const& url : data.urls()) {
        found.append(url.isLocalFile() ? QStringList(url.toLocalFile()) : sources_in(url.toString(QUrl::FullyEncoded)));
    }
    return found.isEmpty() ? sources_in(data.text()) : found;
}

Intake::Intake(QWidget& window, DaemonMirror& daemon, Preferences& preferences, std::function<void(int)> reveal)
    : QObject(&window), window_(window), daemon_(daemon), preferences_(preferences), reveal_(std::move(reveal)) {
    connect(&daemon, &DaemonMirror::refreshed, this, &Intake::next);
}

void Intake::take(QStringList const& sources) {
    for (auto const& source : sources) {
        queue_.append(source.startsWith("file:", Qt::CaseInsensitive) ? QUrl(source).toLocalFile() : source);
    }
    next();
}

void Intake::ask_for_files() {
    choose_files(&window_, tr("Add torrent files"), tr("Torrent files (*.torrent);;All files (*)"),
                 [this](QStringList const& paths) { take(paths); });
}

void Intake::ask_for_link() {
    auto* const field = ask_text(
        &window_, tr("Add a link"),
        tr("A magnet link, a hash from the catalogue, or the web address of a torrent file. You can paste several."),
        tr("Continue"), [this](Dialog& dialog, QString const& text) {
            auto const sources = sources_in(text);
            if (sources.isEmpty()) {
                dialog.complain(tr("A link starts with magnet: or https://, and a hash has 40 letters and digits."));
                return;
            }
            dialog.accept();
            take(sources);
        });
    field->setText(sources_in(QGuiApplication::clipboard()->text()).join(' '));
    field->selectAll();
}

void Intake::next() {
    if (busy_ || !daemon_.is_connected()) {
        return;
    }
    bool const member = daemon_.wallet().member;
    if (auto const invite = std::ranges::find_if(queue_, is_invite); invite != queue_.end()) {
        auto const link = queue_.takeAt(invite - queue_.begin());
        // A member has a use only for a gift, and the daemon says so of any other link.
        wait_for(member ? open_receiving(&window_, daemon_, link)
                        : open_welcome(&window_, daemon_, preferences_, Welcome::join, link));
    } else if (!member && !preferences_.is_on(Preferences::welcomed)) {
        wait_for(open_welcome(&window_, daemon_, preferences_, Welcome::first_run));
    } else if (queue_.size() > 1) {
        wait_for(open_batch(&window_, daemon_, std::exchange(queue_, {}),
                            [this](Addition const& addition) { follow(addition); }));
    } else if (!queue_.isEmpty()) {
        inspect(queue_.takeFirst());
    } else if (QApplication::activeModalWidget() == nullptr) {
        review_magnets();
    }
}

void Intake::wait_for(QDialog* dialog) {
    busy_ = true;
    connect(dialog, &QDialog::finished, this, &Intake::carry_on, Qt::QueuedConnection);
}

void Intake::carry_on() {
    busy_ = false;
    next();
}

void Intake::inspect(QString const& source) {
    if (source.startsWith('/') && QFileInfo(source).isDir() && !daemon_.remote()) {
        open_sharing(&window_, daemon_, source);
        return;
    }
    busy_ = true;
    daemon_.connection().run(
        this, [this, source, max_price = daemon_.settings().max_price.value_or(0)](rpc::Client const& client) {
            return [this, source, outcome = inspect_source(client, source, max_price)] { offer(source, outcome); };
        });
}

void Intake::offer(QString const& source, Result<Candidate> const& outcome) {
    if (!outcome) {
        Q_EMIT daemon_.refused(tr("“%1” was not added. %2").arg(source_name(source), sentence(outcome.error())));
        carry_on();
    } else if (outcome->inspection.duplicate.value_or(false)) {
        merge_duplicate(*outcome);
    } else {
        wait_for(open_addition(&window_, daemon_, *outcome, [this](Addition const& addition) { follow(addition); }));
    }
}

void Intake::follow(Addition const& addition) {
    reveal_(addition.id);
    if (addition.is_blind) {
        blind_.push_back(addition);
    }
}

/// Adding it again gives the torrent any new trackers and peers, and tells which one it is.
void Intake::merge_duplicate(Candidate const& duplicate) {
    api::AddTorrent const request{duplicate.source, {.budget = 0}};
    daemon_.connection().order(request, this, [this](Result<api::AddedTorrent> const& reply) {
        auto const torrent = reply.value_or(api::AddedTorrent()).torrent();
        Q_EMIT daemon_.refused(reply ? tr("“%1” is already in the list.").arg(one_line(torrent.name))
                                     : sentence(reply.error()));
        reveal_(static_cast<int>(torrent.id));
        carry_on();
    });
}

void Intake::review_magnets() {
    auto const known = std::ranges::find_if(blind_, [this](Addition const& addition) {
        auto const torrent = daemon_.torrent(addition.id);
        return torrent && torrent->has_metadata;
    });
    if (known == blind_.end()) {
        return;
    }
    auto const torrent = daemon_.torrent(known->id);
    bool const choose_files = known->choose_files_later;
    bool const is_larger = known->listed_size && torrent->size > *known->listed_size;
    if (known->has_provisional_budget && !is_larger) {
        api::SetTorrents release{torrent->selection()};
        release.choices.budget.emplace();
        daemon_.change(release);
    }
    blind_.erase(known);
    if (is_larger) {
        Q_EMIT daemon_.refused(tr("“%1” is larger than the catalogue said, so it is paused until you agree.")
                                   .arg(excerpt(torrent->name.toStdString(), 80)));
    }
    if (choose_files || is_larger) {
        daemon_.change(api::Act<api::Action::stop>{torrent->selection()});
    }
    if (choose_files || is_larger || (torrent->needs_approval() && daemon_.wallet().member)) {
        busy_ = true;
        open_approval(&window_, daemon_, *torrent, [this] { busy_ = false; });
    }
}

} // namespace quid::gui
