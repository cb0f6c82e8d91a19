#include "quid/gui/window/sidebar.hpp"

#include <QPainter>
#include <QStyledItemDelegate>

namespace quid::gui {
namespace {

constexpr int wallet_row = 0;
constexpr int browse_row = 2;
constexpr int seedbox_row = 3;
constexpr int patron_row = 4;
constexpr int first_group_row = 6;
constexpr int group_count = static_cast<int>(StateGroup::last) + 1;
constexpr int rss_row = first_group_row + group_count + 1;
constexpr int first_label_row = rss_row + 4;
/// In the order of View.
constexpr std::array view_rows{first_group_row, wallet_row, browse_row,  seedbox_row,
                               patron_row,      rss_row,    rss_row + 1, rss_row + 2};

/// A filter's count, or the balance.
constexpr int figure_role = Qt::UserRole;
constexpr int note_role = Qt::UserRole + 1;
constexpr int label_role = Qt::UserRole + 2;

class SidebarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QSize sizeHint(QStyleOptionViewItem const& option, QModelIndex const& index) const override {
        auto const line = option.fontMetrics.height();
        return {1, index.row() == wallet_row ? line * 4 + 22 : is_heading(index) ? line + 18 : line + 12};
    }

    void paint(QPainter* painter, QStyleOptionViewItem const& option, QModelIndex const& index) const override {
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        bool const chosen = option.state.testFlag(QStyle::State_Selected);
        bool const is_wallet = index.row() == wallet_row;
        if (chosen || is_wallet || (option.state.testFlag(QStyle::State_MouseOver) && !is_heading(index))) {
            bool const by_keys = option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
            painter->setPen(by_keys                ? colour(Tone::accent)
                            : is_wallet && !chosen ? colour(Tone::line)
                                                   : Qt::transparent);
            painter->setBrush(chosen      ? colour(Tone::selection)
                              : is_wallet ? colour(Tone::card)
                                          : wash(Tone::line, 0.5F));
            painter->drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -0.5), 7, 7);
        }
        auto const box = option.rect.adjusted(10, 0, -10, 0);
        if (is_heading(index)) {
            write(*painter, box.adjusted(0, 0, 0, -5), Qt::AlignBottom, index.data(),
                  scaled_font(0.88, QFont::DemiBold), Tone::muted);
        } else if (is_wallet) {
            paint_wallet(*painter, box.adjusted(0, 10, 0, -9), option, index);
        } else {
            paint_filter(*painter, box, option, index);
        }
        painter->restore();
    }

private:
    static bool is_heading(QModelIndex const& index) { return !index.flags().testFlag(Qt::ItemIsSelectable); }

    static void write(QPainter& painter, QRect const& box, Qt::Alignment alignment, QVariant const& text,
                      QFont const& font, Tone tone) {
        painter.setFont(font);
        painter.setPen(colour(tone));
        painter.drawText(box, static_cast<int>(alignment),
                         painter.fontMetrics().elidedText(text.toString(), Qt::ElideRight, box.width()));
    }

    static void paint_wallet(QPainter& painter, QRect const& box, QStyleOptionViewItem const& option,
                             QModelIndex const& index) {
        draw_glyph(painter, Glyph::wallet, QRect(box.left(), box.top(), 16, option.fontMetrics.height()),
                   colour(Tone::accent));
        write(painter, box.adjusted(24, 0, 0, 0), Qt::AlignTop, index.data(), option.font, Tone::text);
        write(painter, box.adjusted(0, 3, 0, 0), Qt::AlignVCenter, index.data(figure_role),
              scaled_font(1.3, QFont::DemiBold), Tone::text);
        write(painter, box, Qt::AlignBottom, index.data(note_role), scaled_font(0.9), Tone::muted);
    }

    static void paint_filter(QPainter& painter, QRect const& box, QStyleOptionViewItem const& option,
                             QModelIndex const& index) {
        auto const count = index.data(figure_role);
        index.data(Qt::DecorationRole).value<QIcon>().paint(&painter, {box.left(), box.top() + 1, 16, box.height()});
        write(painter, box.adjusted(24, 1, -option.fontMetrics.horizontalAdvance(count.toString()) - 4, 0),
              Qt::AlignVCenter, index.data(), option.font, Tone::text);
        write(painter, box.adjusted(0, 1, 0, 0), Qt::AlignVCenter | Qt::AlignRight, count, scaled_font(0.9),
              index.row() == browse_row ? Tone::accent : Tone::muted);
    }
};

void set_count(QListWidgetItem& item, int count) {
    item.setData(figure_role, count > 0 ? number_text(count) : QString());
    item.setData(Qt::AccessibleDescriptionRole, number_text(count));
}

} // namespace

Sidebar::Sidebar(DaemonMirror const& daemon, CommunityWatch const& community) : daemon_(daemon) {
    setObjectName("sidebar");
    setAccessibleName(tr("Wallet and filters"));
    setItemDelegate(new SidebarDelegate(this));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setAttribute(Qt::WA_Hover);
    setMinimumWidth(letters(22));

    auto const add_heading = [this](QString const& text) { (new QListWidgetItem(text, this))->setFlags({}); };
    auto const add_group = [this](Glyph glyph, Tone tone, QString const& text) {
        addItem(new QListWidgetItem(icon(glyph, tone), text));
    };
    addItem(tr("Wallet"));
    add_heading(tr("Community"));
    add_group(Glyph::compass, Tone::accent, tr("Browse"));
    add_group(Glyph::sprout, Tone::earned, tr("Seedbox"));
    add_group(Glyph::heart, Tone::bartered, tr("Patron"));
    add_heading(tr("Torrents"));
    add_group(Glyph::list, Tone::muted, tr("All"));
    add_group(Glyph::down, Tone::accent, tr("Downloading"));
    add_group(Glyph::up, Tone::earned, tr("Seeding"));
    add_group(Glyph::done, Tone::muted, tr("Completed"));
    add_group(Glyph::clock, Tone::muted, tr("Waiting"));
    add_group(Glyph::pause, Tone::muted, tr("Paused"));
    add_group(Glyph::alert, Tone::warning, tr("Needs attention"));
    add_heading(tr("More"));
    add_group(Glyph::feed, Tone::spent, tr("RSS"));
    add_group(Glyph::text, Tone::muted, tr("Log"));
    add_group(Glyph::help, Tone::muted, tr("Help"));
    add_heading(tr("Labels"));
    show_group(StateGroup::all);
    connect(&daemon, &DaemonMirror::refreshed, this, &Sidebar::refresh);
    connect(&community, &CommunityWatch::changed, this, [this, &community] { show_news(community); });
    refresh();
}

View Sidebar::view() const {
    auto const* const found = std::ranges::find(view_rows, currentRow());
    return found == view_rows.end() ? View::torrents : static_cast<View>(found - view_rows.begin());
}

Filter Sidebar::filter() const {
    if (currentRow() >= first_label_row) {
        return {.label = currentItem()->data(label_role).toString()};
    }
    return {.group = static_cast<StateGroup>(std::clamp(currentRow() - first_group_row, 0, group_count - 1))};
}

void Sidebar::show_view(View view) {
    setCurrentRow(view_rows.at(static_cast<std::size_t>(view)));
}

void Sidebar::show_group(StateGroup group) {
    setCurrentRow(first_group_row + static_cast<int>(group));
}

void Sidebar::refresh() {
    std::array<int, group_count> groups{};
    std::map<QString, int> labels;
    for (auto const& [id, torrent] : daemon_.torrents()) {
        for (int group = 0; group < group_count; ++group) {
            groups[group] += is_in(static_cast<StateGroup>(group), *torrent) ? 1 : 0;
        }
        for (auto const& name : torrent->labels) {
            ++labels[name];
        }
    }
    for (int group = 0; group < group_count; ++group) {
        set_count(*item(first_group_row + group), groups[group]);
    }
    show_labels(labels);
    show_balance();
    for (auto const& [at, is_on] :
         {std::pair(seedbox_row, daemon_.settings().seedbox), {patron_row, daemon_.settings().patron}}) {
        item(at)->setData(figure_role, is_on ? tr("On") : QString());
        item(at)->setData(Qt::AccessibleDescriptionRole, is_on ? tr("On") : tr("Off"));
    }
}

void Sidebar::show_balance() {
    auto const& wallet = daemon_.wallet();
    auto figure = credits_text(wallet.total);
    auto note = wallet.closed               ? tr("The account is closed")
                : wallet.removed            ? tr("This machine is removed")
                : !wallet.notices.isEmpty() ? tr("Open it for news")
                : wallet.on_hold > 0        ? tr("%1 on hold").arg(number_text(wallet.on_hold))
                : wallet.elsewhere > 0      ? tr("%1 more elsewhere").arg(number_text(wallet.elsewhere))
                                            : tr("Nothing on hold");
    if (!wallet.member) {
        figure = daemon_.is_connected() ? tr("Not joined") : "–";
        note = daemon_.is_connected() ? tr("Join to earn credits") : QString();
    }
    item(wallet_row)->setData(figure_role, figure);
    item(wallet_row)->setData(note_role, note);
    item(wallet_row)->setData(Qt::AccessibleDescriptionRole, figure);
}

void Sidebar::show_news(CommunityWatch const& community) {
    auto const news = community.unread_notices() + std::ssize(community.facts().wanted);
    auto const figure = news > 0 ? tr("%1 new").arg(number_text(news)) : QString();
    item(browse_row)->setData(figure_role, figure);
    item(browse_row)->setData(Qt::AccessibleDescriptionRole, figure);
}

void Sidebar::show_labels(std::map<QString, int> const& counts) {
    if (currentRow() >= first_label_row && !counts.contains(filter().label)) {
        show_group(StateGroup::all);
    }
    for (int at = count() - 1; at >= first_label_row; --at) {
        if (!counts.contains(item(at)->data(label_role).toString())) {
            delete item(at);
        }
    }
    for (int at = first_label_row; auto const& [name, torrents] : counts) {
        if (at == count() || item(at)->data(label_role) != name) {
            auto* const added = new QListWidgetItem(icon(Glyph::label, Tone::muted), one_line(name));
            added->setData(label_role, name);
            insertItem(at, added);
        }
        set_count(*item(at++), torrents);
    }
    setRowHidden(first_label_row - 1, counts.empty());
}

} // namespace quid::gui
