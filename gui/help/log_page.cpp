#include "quid/gui/help/log_page.hpp"

#include "quid/daemon/rpc/schema/log.hpp"
#include "quid/gui/widgets/folding_row.hpp"

#include <QCheckBox>
#include <QDateTime>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>

namespace quid::gui {
namespace {

class LogPage : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(LogPage)

public:
    explicit LogPage(DaemonMirror& daemon) : daemon_(daemon) {
        text_->setMaximumBlockCount(api::max_log_lines);
        text_->setPlaceholderText(tr("No lines here."));
        auto* const copy = copy_button(tr("Copy"), [this] { return text_->toPlainText(); });
        setLayout(column({folding_row({{row({heading(tr("Log"), 1.4), {search_, 1000}, stretch}, 14), 1},
                                       row({only_trouble_, copy}, 14)}),
                          {card(column({text_}), 10), 1}},
                         12));
        layout()->setContentsMargins(16, 16, 16, 16);
        connect(search_, &QLineEdit::textChanged, this, [this] { show_again(); });
        connect(only_trouble_, &QCheckBox::toggled, this, [this] { show_again(); });
        connect(&daemon, &DaemonMirror::refreshed, this, [this] { fetch(); });
        connect(&daemon, &DaemonMirror::link_changed, this, [this] {
            // Another daemon numbers its lines in its own way. Those of one that is lost may say why.
            under_way_.reset();
            last_ = 0;
        });
    }

private:
    void showEvent(QShowEvent* /*event*/) override {
        show_again();
        fetch();
    }

    void fetch() {
        if (!isVisible() || under_way_ || !daemon_.is_connected()) {
            return;
        }
        under_way_ = std::make_unique<QObject>();
        daemon_.connection().ask(
            api::GetLog{.after = last_}, under_way_.get(), [this](Result<api::LogLines> const& reply) {
                under_way_.reset();
                if (!reply) {
                    text_->setPlaceholderText(sentence(reply.error()));
                    return;
                }
                if (std::exchange(last_, reply->last) == 0) {
                    lines_.clear();
                    text_->clear();
                }
                lines_.insert(lines_.end(), reply->lines.begin(), reply->lines.end());
                lines_.erase(lines_.begin(),
                             lines_.end() - std::min<std::int64_t>(std::ssize(lines_), api::max_log_lines));
                append(reply->lines);
            });
    }

    void show_again() {
        text_->clear();
        append(lines_);
    }

    void append(std::vector<api::LogLine> const& lines) {
        auto* const bar = text_->verticalScrollBar();
        bool const follows = bar->value() == bar->maximum();
        QTextCursor cursor(text_->document());
        cursor.movePosition(QTextCursor::End);
        cursor.beginEditBlock();
        auto const write = [&](QString const& text, Tone tone) {
            QTextCharFormat format;
            format.setForeground(colour(tone));
            cursor.insertText(text, format);
        };
        for (auto const& line : lines) {
            bool const is_error = line.level == api::LogLevel::error;
            bool const is_warning = line.level == api::LogLevel::warning;
            auto const text = (is_error     ? tr("Error: ")
                               : is_warning ? tr("Warning: ")
                                            : QString()) +
                              one_line(line.text);
            if ((is_error || is_warning || !only_trouble_->isChecked()) &&
                text.contains(search_->text().trimmed(), Qt::CaseInsensitive)) {
                auto const time = QLocale().toString(QDateTime::fromSecsSinceEpoch(line.time), tr("d MMM, HH:mm:ss"));
                write((cursor.atStart() ? "" : "\n") + time + "  ", Tone::muted);
                write(text, is_error ? Tone::danger : is_warning ? Tone::warning : Tone::text);
            }
        }
        cursor.endEditBlock();
        if (follows) {
            bar->setValue(bar->maximum());
        }
    }

    DaemonMirror& daemon_;
    std::vector<api::LogLine> lines_;
    std::int64_t last_ = 0;
    /// The question under way. An answer that outlives it is ignored.
    std::unique_ptr<QObject> under_way_;
    QLineEdit* search_ = search_box(tr("Search the log"));
    QCheckBox* only_trouble_ = new QCheckBox(tr("Only warnings and errors"));
    QPlainTextEdit* text_ = reading_area(tr("Log"));
};

} // namespace

QWidget* log_page(DaemonMirror& daemon) {
    return new LogPage(daemon);
}

} // namespace quid::gui
