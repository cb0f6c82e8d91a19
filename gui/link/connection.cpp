#include "quid/gui/link/connection.hpp"

#include "quid/daemon/rpc/client.hpp"

#include <QJsonDocument>
#include <QPointer>
#include <nlohmann/json.hpp>

namespace quid::gui {
namespace {

Reply call_daemon(rpc::Client const& client, char const* method, QJsonObject const& arguments) {
    auto const request = QJsonDocument(arguments).toJson(QJsonDocument::Compact).toStdString();
    QUID_TRY(reply, client.call(method, rpc::Json::parse(request, nullptr, false)));
    return QJsonDocument::fromJson(QByteArray::fromStdString(rpc::to_text(reply))).object();
}

Connection::Job single_call(char const* method, QJsonObject const& arguments, ReplyHandler handler) {
    return [method, arguments, handler = std::move(handler)](Connection::Call const& call) {
        return [handler, reply = call(method, arguments)] { handler(reply); };
    };
}

} // namespace

Connection::Connection(Target const& target) {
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

void Connection::reopen(Target const& target) {
    if (client_) {
        client_->cancel();
    }
    client_ = std::visit([](auto const& daemon) { return std::make_shared<rpc::Client>(daemon); }, target);
}

void Connection::ask(char const* method, QJsonObject const& arguments, QObject* receiver, ReplyHandler handler) {
    start(questions_, receiver, single_call(method, arguments, std::move(handler)));
}

void Connection::order(char const* method, QJsonObject const& arguments, QObject* receiver, ReplyHandler handler) {
    start(orders_, receiver, single_call(method, arguments, std::move(handler)));
}

void Connection::start(QThreadPool& workers, QObject* receiver, Job job) {
    workers.start([this, client = client_, alive = QPointer(receiver), job = std::move(job)] {
        auto finish =
            job([&](char const* method, auto const& request) { return call_daemon(*client, method, request); });
        QMetaObject::invokeMethod(this, [alive, finish = std::move(finish)] {
            if (alive) {
                finish();
            }
        });
    });
}

} // namespace quid::gui
