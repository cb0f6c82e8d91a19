#include "quid/daemon/rpc/schema/seedbox.hpp"
#include "quid/gui/dialogs/add_dialog.hpp"
#include "quid/gui/dialogs/settings_dialog.hpp"
#include "quid/gui/dialogs/torrent_dialogs.hpp"
#include "quid/gui/torrents/detail_tabs.hpp"
#include "quid/gui/torrents/piece_map.hpp"
#include "quid/gui/wallet/account_dialogs.hpp"
#include "quid/gui/wallet/welcome_dialog.hpp"
#include "quid/gui/widgets/folding_row.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QGridLayout>

namespace quid::gui {
namespace {

/// Captions beside their values.
class Facts {
public:
    explicit Facts(QStringList const& captions) : grid_(new QGridLayout) {
        grid_->setHorizontalSpacing(12);
        grid_->setVerticalSpacing(5);
        grid_->setColumnStretch(1, 1);
        grid_->setColumnMinimumWidth(0, letters(12));
        for (int line = 0; auto const& caption : captions) {
            grid_->addWidget(label(caption, Tone::muted), line, 0);
            grid_->addWidget(values_.emplace_back(new ElidedLabel), line++, 1);
        }
    }

    [[nodiscard]] QLayout* layout() const { return grid_; }

    void fill(QStringList const& texts) {
        for (qsizetype line = 0; line < values_.size(); ++line) {
            values_[line]->setText(texts.value(line).isEmpty() ? "–" : texts[line]);
        }
    }

private:
    QGridLayout* grid_;
    QList<QLabel*> values_;
};

class OverviewTab : public DetailTab {
    Q_DECLARE_TR_FUNCTIONS(OverviewTab)

public:
    OverviewTab(DaemonMirror& daemon, Preferences& preferences) : daemon_(daemon), preferences_(preferences) {
        auto const share = [this](Tone tone) { return row({legend_dot(tone), shares_.emplace_back(label())}, 6); };
        auto* const legend = folding_row({row({share(Tone::free), share(Tone::bartered), stretch}, 18),
                                          {row({share(Tone::bought), share(Tone::line), stretch}, 18), 1}},
                                         12);
        shares_[0]->setToolTip(tr("Pieces that cost nothing, or were on your disk already"));
        shares_[1]->setToolTip(tr("Pieces swapped for pieces of yours, at no cost"));
        shares_[2]->setToolTip(tr("Pieces paid for with credits"));
        auto* const facts =
            folding_row({{row({{transfer_.layout(), 4}, {money_.layout(), 6}}, 20), 9}, {about_.layout(), 5}}, 14, 120);
        auto* const sheet = panel(column({notice_, column({map_, legend}), facts, stretch}, 12), 14);
        sheet->setObjectName("sheet");
        setLayout(column({scrolling(sheet)}));
    }

    [[nodiscard]] api::FieldList fields() const override {
        using Field = api::TorrentFields;
        return {&Field::piece_origins, &Field::bytes_held, &Field::total_size, &Field::downloaded,
                &Field::uploaded,      &Field::sold_bytes, &Field::budget,     &Field::max_price,
                &Field::piece_count,   &Field::piece_size, &Field::comment};
    }

    void present(TorrentPtr const& torrent, Detail const& detail) override {
        auto const& details = detail.fields;
        explain(torrent);
        map_->show_origins(QByteArray::fromStdString(details.piece_origins));
        auto const have = details.bytes_held;
        auto const traded = torrent->bought_bytes + torrent->bartered_bytes;
        auto const amount = [](qint64 bytes) { return bytes > 0 ? size_text(bytes) : tr("none"); };
        shares_[0]->setText(tr("Free: %1").arg(amount(have - traded)));
        shares_[1]->setText(tr("Bartered: %1").arg(amount(torrent->bartered_bytes)));
        shares_[2]->setText(tr("Bought: %1").arg(amount(torrent->bought_bytes)));
        shares_[3]->setText(tr("Missing: %1").arg(amount(details.total_size - have)));

        transfer_.fill({size_text(details.downloaded), size_text(details.uploaded), number_text(torrent->peers),
                        torrent->has_metadata
                            ? tr("%1 × %2").arg(number_text(details.piece_count), size_text(details.piece_size))
                            : QString()});
        auto const budget = details.budget;
        money_.fill({budget > 0 ? tr("%1 of a budget of %2").arg(number_text(torrent->spent), credits_text(budget))
                                : credits_text(torrent->spent),
                     details.sold_bytes > 0
                         ? tr("%1 for %2").arg(credits_text(torrent->earned), size_text(details.sold_bytes))
                         : credits_text(torrent->earned),
                     price_text(*torrent), budget > 0 ? price_text(details.max_price) : QString()});
        about_.fill({one_line(torrent->current_folder), date_text(torrent->added), torrent->hash,
                     one_line(QString::fromStdString(details.comment).left(1000).simplified())});
    }

private:
    /// Says why the torrent waits, beside a button for the way out.
    void explain(TorrentPtr const& torrent) {
        auto const status = status_of(*torrent);
        auto const offer = [&](QString const& text, std::function<void()> action) {
            notice_->say(status.explanation, status.tone, text, std::move(action));
        };
        auto const reason = torrent->wait_reason;
        if (!torrent->remedies.empty() && !status.explanation.isEmpty()) {
            notice_->say(status.explanation, status.tone, remedies_for(torrent));
        } else if (reason == WaitReason::wallet_locked || reason == WaitReason::superseded) {
            notice_->say(status.explanation, status.tone, wallet_remedies(window(), daemon_));
        } else if (reason == WaitReason::not_a_member && !daemon_.wallet().member) {
            offer(tr("Join a community…"), [this] { open_welcome(window(), daemon_, preferences_, Welcome::join); });
        } else if (torrent->needs_approval() && daemon_.wallet().member && reason != WaitReason::not_a_member) {
            offer(tr("See the cost…"), [this, torrent] { open_approval(window(), daemon_, *torrent); });
        } else if (reason == WaitReason::budget_used || reason == WaitReason::price_above_limit) {
            offer(reason == WaitReason::budget_used ? tr("Change the budget…") : tr("Change the price limit…"),
                  [this, torrent] { open_options(window(), daemon_, {torrent}); });
        } else if (reason == WaitReason::spending_cap) {
            offer(tr("Change the cap…"),
                  [this] { open_settings(window(), daemon_, preferences_, SettingsPage::money); });
        } else if (reason == WaitReason::data_missing) {
            offer(tr("Find the files…"), [this, torrent] { open_move(window(), daemon_, {torrent}); });
        } else if (torrent->is_seedbox_choice && status.explanation.isEmpty()) {
            notice_->say(tr("The seedbox chose this torrent, and deletes it when it no longer pays."), Tone::muted,
                         tr("Keep as mine"),
                         [this, torrent] { daemon_.change(api::KeepChoice{torrent->hash.toStdString()}); });
        } else {
            offer({}, {});
        }
    }

    [[nodiscard]] QList<Notice::Offer> remedies_for(TorrentPtr const& torrent) {
        using api::Remedy;
        QList<Notice::Offer> offers;
        if (torrent->wait_reason == WaitReason::data_missing) {
            offers.push_back({tr("Find the files…"), [this, torrent] { open_move(window(), daemon_, {torrent}); }});
        }
        for (auto const remedy : torrent->remedies) {
            if (remedy == Remedy::keep_both) {
                offers.push_back({tr("Keep both"), [this, torrent] {
                                      daemon_.change(api::Act<api::Action::keep_both>{torrent->selection()});
                                  }});
            } else if (remedy == Remedy::recheck) {
                offers.push_back(
                    {torrent->wait_reason == WaitReason::data_missing ? tr("Download again") : tr("Recheck"),
                     [this, torrent] { daemon_.change(api::Act<api::Action::verify>{torrent->selection()}); }});
            } else if (remedy == Remedy::replace) {
                offers.push_back({tr("Replace…"), [this, torrent] { open_replacement(window(), daemon_, torrent); }});
            } else if (remedy == Remedy::buy_again) {
                offers.push_back(
                    {tr("Buy again…"), [this, torrent] { open_second_purchase(window(), daemon_, torrent); }});
            }
        }
        return offers;
    }

    DaemonMirror& daemon_;
    Preferences& preferences_;
    Notice* notice_ = new Notice;
    PieceMap* map_ = new PieceMap;
    QList<QLabel*> shares_;
    Facts transfer_{{tr("Downloaded"), tr("Uploaded"), tr("Peers"), tr("Pieces")}};
    Facts money_{{tr("Spent"), tr("Earned"), tr("Price"), tr("Price limit")}};
    Facts about_{{tr("Folder"), tr("Added"), tr("Hash"), tr("Comment")}};
};

} // namespace

DetailTab* overview_tab(DaemonMirror& daemon, Preferences& preferences) {
    return new OverviewTab(daemon, preferences);
}

} // namespace quid::gui
