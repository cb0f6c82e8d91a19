#pragma once

#include "quid/gui/bank/office.hpp"
#include "quid/gui/widgets/parts.hpp"

class QTabWidget;

namespace quid::gui {

/// The operator's window on a bank's folder. The bank's server may be running or not.
class BankWindow : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(BankWindow)

public:
    /// `program` is `quid`. It is a window of its own, also if it has a parent.
    BankWindow(QWidget* parent, std::filesystem::path const& program, QString const& folder);

private:
    void reload();
    void tell(QString const& text, Tone tone);

    Office office_;
    Notice* news_ = new Notice;
    QTabWidget* tabs_;
};

} // namespace quid::gui
