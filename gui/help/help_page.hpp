#pragma once

#include "quid/gui/widgets/parts.hpp"

#include <QUrl>

class QTextBrowser;

namespace quid::gui {

/// The manual, which is built into the program.
class HelpPage : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(HelpPage)

public:
    HelpPage();

    /// As a page of the manual links to it, such as "desktop.md#keys". A link that leaves the manual does nothing.
    void follow(QUrl const& link);

private:
    void showEvent(QShowEvent* event) override;
    void show_topic();

    /// The last one is shown.
    QList<QUrl> visited_;
    QTextBrowser* text_;
    QLineEdit* search_;
    QPushButton* back_;
};

} // namespace quid::gui
