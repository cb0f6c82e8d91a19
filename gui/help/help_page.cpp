#include "quid/gui/help/help_page.hpp"

#include <QFile>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

/// A static library's resource is linked only if it is named, which Qt's macro can do only outside a namespace.
static void link_manual() {
    Q_INIT_RESOURCE(manual);
}

namespace quid::gui {
namespace {

QString manual_file(QUrl const& topic) {
    return ":/manual/" + topic.path();
}

QString anchor_of(QString const& title) {
    return title.toLower().remove(QRegularExpression(R"([^\w -])")).replace(' ', '-');
}

/// Qt's Markdown has no anchors, and leaves little room.
void dress_manual(QTextDocument& document) {
    // Each change would otherwise lay the whole page out again.
    QTextCursor batch(&document);
    batch.beginEditBlock();
    for (auto block = document.begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        auto format = block.blockFormat();
        format.setNonBreakableLines(false);
        if (format.headingLevel() > 0) {
            format.setTopMargin(block == document.begin() ? 0 : 18);
            format.setBottomMargin(6);
            QTextCharFormat named;
            named.setAnchor(true);
            named.setAnchorNames({anchor_of(block.text())});
            cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
            cursor.mergeCharFormat(named);
        }
        cursor.setBlockFormat(format);
    }
    for (auto* const frame : document.rootFrame()->childFrames()) {
        if (auto* const table = qobject_cast<QTextTable*>(frame)) {
            auto format = table->format();
            format.setBorderCollapse(true);
            format.setBorder(1);
            format.setBorderBrush(colour(Tone::line));
            format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
            format.setCellSpacing(0);
            format.setCellPadding(5);
            format.setTopMargin(6);
            format.setBottomMargin(6);
            table->setFormat(format);
        }
    }
    batch.endEditBlock();
}

} // namespace

HelpPage::HelpPage()
    : visited_{QUrl("desktop.md")}, text_(new QTextBrowser), search_(search_box(tr("Search this page"))),
      back_(button(tr("Back"), [this] {
          visited_.removeLast();
          show_topic();
      })) {
    link_manual();
    text_->setAccessibleName(tr("Manual"));
    text_->setOpenLinks(false);
    auto const topic = [this](QString const& title, char const* link) {
        return button(title, [this, link] { follow(QUrl(link)); }, Emphasis::link);
    };
    setLayout(
        column({row({heading(tr("Help"), 1.4), {search_, 1000}, stretch, back_}, 14),
                row({topic(tr("This window"), "desktop.md"), topic(tr("The wallet"), "wallet.md"),
                     topic(tr("Troubleshooting"), "troubleshooting.md"), topic(tr("Glossary"), "glossary.md"), stretch},
                    2),
                {card(column({text_}), 10), 1}}));
    layout()->setContentsMargins(16, 16, 16, 16);
    connect(text_, &QTextBrowser::anchorClicked, this, &HelpPage::follow);
    auto const find_first = [this] {
        text_->moveCursor(QTextCursor::Start);
        text_->find(search_->text());
    };
    connect(search_, &QLineEdit::textChanged, this, find_first);
    connect(search_, &QLineEdit::returnPressed, this, [this, find_first] {
        if (!text_->find(search_->text())) {
            find_first();
        }
    });
}

void HelpPage::follow(QUrl const& link) {
    auto const topic = link.path().isEmpty() ? QUrl(visited_.back().path() + '#' + link.fragment()) : link;
    if (link.isRelative() && QFile::exists(manual_file(topic))) {
        if (topic != visited_.back()) {
            visited_.append(topic);
        }
        show_topic();
    }
}

void HelpPage::showEvent(QShowEvent* /*event*/) {
    if (text_->document()->isEmpty()) {
        show_topic();
    }
}

void HelpPage::show_topic() {
    static QRegularExpression const picture(R"(!\[[^\]]*\]\([^)]*\))");
    QFile file(manual_file(visited_.back()));
    text_->setMarkdown(file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()).remove(picture) : QString());
    dress_manual(*text_->document());
    text_->moveCursor(QTextCursor::Start);
    text_->scrollToAnchor(visited_.back().fragment());
    back_->setEnabled(visited_.size() > 1);
}

} // namespace quid::gui
