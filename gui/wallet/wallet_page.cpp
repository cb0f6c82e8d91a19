#include "quid/gui/wallet/wallet_page.hpp"

#include "quid/gui/wallet/account_dialogs.hpp"
#include "quid/gui/wallet/audit_card.hpp"
#include "quid/gui/wallet/bans_tab.hpp"
#include "quid/gui/wallet/disputes_tab.hpp"
#include "quid/gui/wallet/gift_dialogs.hpp"
#include "quid/gui/wallet/gifts_tab.hpp"
#include "quid/gui/wallet/history_tab.hpp"
#include "quid/gui/wallet/machines_tab.hpp"
#include "quid/gui/wallet/turnover_card.hpp"
#include "quid/gui/wallet/welcome_dialog.hpp"
#include "quid/gui/widgets/folding_row.hpp"

#include <QPainter>
#include <QPushButton>
#include <QTabWidget>
#include <QUrl>

namespace quid::gui {
namespace {

class BalanceBar : public QWidget {
public:
    explicit BalanceBar(WalletSummary const& wallet) : wallet_(wallet) { setFixedHeight(8); }

private:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        draw_shares(painter, rect(),
                    {{wallet_.can_pay() ? Tone::accent : Tone::muted, static_cast<double>(wallet_.ready)},
                     {Tone::bought, static_cast<double>(wallet_.on_hold)},
                     {Tone::earned, static_cast<double>(wallet_.arriving)}},
                    static_cast<double>(wallet_.total));
    }

    WalletSummary const& wallet_;
};

} // namespace

/// The total, what it buys, and the three parts that add up to it.
class BalanceCard : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(BalanceCard)

public:
    explicit BalanceCard(DaemonMirror const& daemon) : daemon_(daemon), bar_(new BalanceBar(daemon.wallet())) {
        auto const part = [](Tone tone, QLabel* name, QLabel* note, QLabel* amount) {
            set_tone(note, Tone::muted);
            note->setFont(scaled_font(0.9));
            note->setIndent(18);
            return column({row({legend_dot(tone), name, stretch, amount}), note}, 0);
        };
        elsewhere_row_ = panel(part(Tone::line, label(tr("On your other machines")),
                                    label(tr("Not in the total. It comes when you need it")), elsewhere_));
        total_->setObjectName("balance");
        setLayout(column(
            {card(column({column({total_, worth_}, 0), bar_, part(Tone::accent, ready_name_, ready_note_, ready_),
                          part(Tone::bought, label(tr("On hold")),
                               label(tr("Set aside for trades. What is not spent comes back")), on_hold_),
                          part(Tone::earned, label(tr("Arriving")), label(tr("Earned, and on its way to the bank")),
                               arriving_),
                          elsewhere_row_},
                         10),
                  16)}));
    }

    void refresh() {
        auto const& wallet = daemon_.wallet();
        total_->setText(credits_text(wallet.total));
        worth_->setToolTip(tr("The standard price is %1").arg(price_text(daemon_.facts().standard_price)));
        ready_name_->setText(wallet.can_pay() ? tr("Ready to spend") : tr("Out of reach"));
        ready_note_->setText(wallet.can_pay() ? tr("Yours to use now") : tr("You cannot spend it here now"));
        worth_->setText(!wallet.can_pay()  ? spending_obstacle(wallet)
                        : wallet.total > 0 ? tr("Buys %1 at the standard price").arg(size_text(wallet.worth_bytes))
                                           : tr("Seed a paid torrent to earn some"));
        ready_->setText(number_text(wallet.ready));
        on_hold_->setText(number_text(wallet.on_hold));
        arriving_->setText(number_text(wallet.arriving));
        elsewhere_->setText(number_text(wallet.elsewhere));
        elsewhere_row_->setVisible(wallet.elsewhere > 0);
        bar_->update();
    }

private:
    DaemonMirror const& daemon_;
    QWidget* bar_;
    QLabel* total_ = heading({}, 2.2);
    QLabel* worth_ = label({}, Tone::muted);
    QLabel* ready_name_ = label();
    QLabel* ready_note_ = label();
    QLabel* ready_ = heading();
    QLabel* on_hold_ = heading();
    QLabel* arriving_ = heading();
    QLabel* elsewhere_ = heading();
    QWidget* elsewhere_row_;
};

WalletPage::WalletPage(DaemonMirror& daemon, Preferences& preferences)
    : daemon_(daemon), preferences_(preferences), bank_(paragraph({}, Tone::muted)),
      send_(button(tr("Send a gift…"), [this] { open_sending(window(), daemon_); })),
      receive_(button(tr("Receive…"), [this] { open_receiving(window(), daemon_); })), trouble_(new Notice),
      reminder_(new Notice), balance_(new BalanceCard(daemon)), turnover_(new TurnoverCard(daemon)),
      audit_(new AuditCard(daemon)), tabs_(new QTabWidget), history_(new HistoryTab(daemon)),
      disputes_(new DisputesTab), bans_(new BansTab(daemon)) {
    auto const welcome = [this](Welcome purpose) {
        return [this, purpose] { open_welcome(window(), daemon_, preferences_, purpose); };
    };
    auto* const ways_in = row({button(tr("Join a community…"), welcome(Welcome::join), Emphasis::primary),
                               button(tr("Restore a wallet…"), welcome(Welcome::restore))});
    auto* const invitation = panel(column({new EmptyState(
        Glyph::wallet, tr("Earn credits by seeding"),
        tr("Members of a community pay each other for what they download. Join one with an invite link. Ordinary "
           "torrents work without one."),
        ways_in)}));
    invitation->setObjectName("sheet");
    addWidget(invitation);

    tabs_->setAccessibleName(tr("History, gifts, machines and disputes"));
    tabs_->addTab(history_, tr("History"));
    tabs_->addTab(new GiftsTab(daemon), tr("Gifts"));
    tabs_->addTab(new MachinesTab(daemon), tr("Machines"));
    tabs_->addTab(disputes_, {});
    tabs_->addTab(bans_, tr("Banned peers"));
    phrase_ = button(tr("Recovery phrase…"), welcome(Welcome::phrase));
    phrase_->setIcon(icon(Glyph::key));
    send_->setIcon(icon(Glyph::gift));
    receive_->setIcon(icon(Glyph::down));
    auto* const ledger = card(column({tabs_}), 4);
    ledger->setMinimumHeight(fontMetrics().height() * 15);
    addWidget(scrolling(panel(column({folding_row({{row({heading(tr("Wallet"), 1.4), {bank_, 1}}, 14), 1},
                                                   row({send_, receive_, phrase_, stretch})},
                                                  12, 125),
                                      trouble_,
                                      reminder_,
                                      folding_row({{balance_, 2}, {turnover_, 3}}, 12),
                                      audit_,
                                      {ledger, 1}},
                                     12),
                              16)));
    connect(&daemon, &DaemonMirror::refreshed, this, &WalletPage::refresh);
    connect(&daemon, &DaemonMirror::link_changed, this, [this] { setEnabled(daemon_.is_connected()); });
}

void WalletPage::showEvent(QShowEvent* /*event*/) {
    fetched_ = {};
    refresh();
}

void WalletPage::refresh() {
    auto const& wallet = daemon_.wallet();
    setCurrentIndex(wallet.member ? 1 : 0);
    if (!isVisible() || !wallet.member) {
        return;
    }
    bank_->setText(tr("Your community's bank is at %1").arg(QUrl(wallet.bank).host()));
    send_->setEnabled(wallet.can_pay());
    receive_->setEnabled(wallet.can_pay());
    phrase_->setVisible(!wallet.linked);
    phrase_->setEnabled(!wallet.locked);
    trouble_->say(one_line(wallet.notices.join(' ')), wallet.closed || wallet.removed ? Tone::danger : Tone::warning,
                  wallet_remedies(window(), daemon_));
    reminder_->say(preferences_.is_on(Preferences::phrase_unsaved) && !wallet.linked && !wallet.locked
                       ? tr("You have not kept your recovery phrase yet. Without it, a lost disk means lost credits.")
                       : QString(),
                   Tone::warning, tr("Show the phrase…"),
                   [this] { open_welcome(window(), daemon_, preferences_, Welcome::phrase); });
    balance_->refresh();
    audit_->show_audit(wallet.audit);
    disputes_->show_disputes(wallet.disputes);
    bans_->refresh();
    tabs_->setTabText(tabs_->indexOf(disputes_),
                      wallet.disputes.empty() ? tr("Disputes") : tr("Disputes (%1)").arg(wallet.disputes.size()));

    // The daemon reads its whole history for these, so they are not asked for each second.
    auto const age = daemon_.now() - fetched_at_;
    if (!fetched_.member || age > 30 || (age > 2.5 && wallet != fetched_)) {
        fetched_ = wallet;
        fetched_at_ = daemon_.now();
        turnover_->fetch();
        history_->refresh();
    }
}

} // namespace quid::gui
