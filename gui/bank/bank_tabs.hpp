// The views of the operator's window.
#pragma once

#include "quid/gui/bank/office.hpp"

#include <QWidget>

namespace quid::gui {

class BankTab : public QWidget {
public:
    explicit BankTab(Office& office) : office_(office) {}

    /// Reads from the bank anew. The answers to an earlier call are ignored.
    void reload() {
        reading_ = std::make_unique<QObject>();
        load();
    }

protected:
    virtual void load() = 0;

    template <class Reply>
    void read(QStringList const& words, std::function<void(Reply const&)> const& handler) {
        office_.read<Reply>(words, reading_.get(), handler);
    }
    [[nodiscard]] Office& office() const { return office_; }

private:
    Office& office_;
    std::unique_ptr<QObject> reading_;
};

[[nodiscard]] BankTab* economy_tab(Office& office);
[[nodiscard]] BankTab* accounts_tab(Office& office);
[[nodiscard]] BankTab* invites_tab(Office& office);
[[nodiscard]] BankTab* rules_tab(Office& office);

} // namespace quid::gui
