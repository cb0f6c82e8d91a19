#include "quid/gui/dialogs/blocklist_line.hpp"

#include "quid/daemon/rpc/schema/blocklist.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QPushButton>

namespace quid::gui {
namespace {

class BlocklistLine : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(BlocklistLine)

public:
    explicit BlocklistLine(DaemonMirror& daemon) : daemon_(daemon) {
        setLayout(row({{status_, 1}, update_}));
        ask(api::GetBlocklist());
    }

private:
    void ask(auto const& request) {
        update_->setEnabled(false);
        daemon_.connection().ask(request, this,
                                 [this](Result<api::BlocklistStatus> const& reply) { show_status(reply); });
    }

    void show_status(Result<api::BlocklistStatus> const& reply) {
        auto const problem = reply ? sentence(one_line(reply->error)) : sentence(reply.error());
        status_->setText(
            !problem.isEmpty() ? problem
            : reply->updated == 0
                ? tr("Quid fetches it when you save, and keeps it up to date.")
                : tr("Ranges of addresses: %1, as of %2.").arg(number_text(reply->size), date_text(reply->updated)));
        set_tone(status_, problem.isEmpty() ? Tone::muted : Tone::warning);
        update_->setEnabled(!daemon_.settings().blocklist_url.empty());
    }

    DaemonMirror& daemon_;
    QLabel* status_ = paragraph({}, Tone::muted);
    QPushButton* update_ = button(tr("Update now"), [this] { ask(api::UpdateBlocklist()); });
};

} // namespace

QWidget* blocklist_line(DaemonMirror& daemon) {
    return new BlocklistLine(daemon);
}

} // namespace quid::gui
