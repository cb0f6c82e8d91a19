#include "quid/gui/link/connection.hpp"

#include <QPointer>

namespace quid::gui {

Connection::Connection(DaemonAddress const& target) {
    // The workers only wait, so their number owes nothing to that of the cores.
    questions_.setMaxThreadCount(12);
    orders_.setMaxThreadCount(1);
    reopen(target);
}

Connection::~Connection() {
    // The user's last click still counts, unless the daemon hangs.
    orders_.waitForDone(3000);
    client_->cancel();
}

void Connection::reopen(DaemonAddress const& target) {
    if (client_) {
        client_->cancel();
    }
    client_ = std::visit([](auto const& daemon) { return std::make_shared<rpc::Client>(daemon); }, target);
}

void Connection::start(QThreadPool& workers, QObject* receiver, Job job) {
    workers.start([this, client = client_, alive = QPointer(receiver), job = std::move(job)] {
        auto finish = job(*client);
        QMetaObject::invokeMethod(this, [alive, finish = std::move(finish)] {
            if (alive) {
                finish();
            }
        });
    });
}

} // namespace quid::gui
