// Calls to the control API that never block the window.
#pragma once

#include "quid/daemon/rpc/access.hpp"

#include <QJsonObject>
#include <QObject>
#include <QThreadPool>

#include <functional>
#include <variant>

namespace quid::rpc {
class Client;
} // namespace quid::rpc

namespace quid::gui {

using Reply = Result<QJsonObject>;
using ReplyHandler = std::function<void(Reply const&)>;

/// The folder of a daemon on this machine, or the address of any daemon.
using Target = std::variant<std::filesystem::path, rpc::Access>;

/// Handlers run on the window's thread, and only if their `receiver` still exists.
class Connection : public QObject {
public:
    using Call = std::function<Reply(char const* method, QJsonObject const& arguments)>;
    /// Runs on a worker, and returns what the window's thread is to do with the outcome.
    using Job = std::function<std::function<void()>(Call const&)>;

    explicit Connection(Target const& target);
    ~Connection() override;

    /// Makes the calls under way fail, and sends later ones to `target`.
    void reopen(Target const& target);

    /// Runs beside other calls.
    void ask(char const* method, QJsonObject const& arguments, QObject* receiver, ReplyHandler handler);
    /// Runs after all earlier orders, so that "pause, resume" ends resumed.
    void order(char const* method, QJsonObject const& arguments, QObject* receiver, ReplyHandler handler);
    /// For a reply that is too large to read on the window's thread.
    void run(QObject* receiver, Job job) { start(questions_, receiver, std::move(job)); }

private:
    void start(QThreadPool& workers, QObject* receiver, Job job);

    std::shared_ptr<rpc::Client> client_;
    QThreadPool questions_;
    QThreadPool orders_;
};

} // namespace quid::gui
