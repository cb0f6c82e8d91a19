// Calls to the control API that never block the window.
#pragma once

#include "quid/daemon/rpc/client.hpp"

#include <QObject>
#include <QThreadPool>

#include <functional>
#include <variant>

namespace quid::gui {

/// The folder of a daemon on this machine, or the address of any daemon.
using DaemonAddress = std::variant<std::filesystem::path, rpc::Access>;

/// Handlers run on the window's thread, and only if their `receiver` still exists.
class Connection : public QObject {
public:
    /// Runs on a worker, and returns what the window's thread is to do with the outcome.
    using Job = std::function<std::function<void()>(rpc::Client const&)>;

    explicit Connection(DaemonAddress const& target);
    ~Connection() override;

    /// Makes the calls under way fail, and sends later ones to `target`.
    void reopen(DaemonAddress const& target);

    /// Runs beside other calls. `handler` takes the Result of the request's reply.
    template <api::Request Request, class Handler>
    void ask(Request const& request, QObject* receiver, Handler const& handler) {
        start(questions_, receiver, single_call(request, handler));
    }
    /// Runs after all earlier orders, so that "pause, resume" ends resumed.
    template <api::Request Request, class Handler>
    void order(Request const& request, QObject* receiver, Handler const& handler) {
        start(orders_, receiver, single_call(request, handler));
    }
    /// For several calls, or a reply that is too large to go through on the window's thread.
    void run(QObject* receiver, Job job) { start(questions_, receiver, std::move(job)); }

private:
    template <api::Request Request, class Handler>
    static Job single_call(Request const& request, Handler const& handler) {
        return [request, handler](rpc::Client const& client) {
            return [handler, reply = client.call(request)] { handler(reply); };
        };
    }

    void start(QThreadPool& workers, QObject* receiver, Job job);

    std::shared_ptr<rpc::Client> client_;
    QThreadPool questions_;
    QThreadPool orders_;
};

} // namespace quid::gui
