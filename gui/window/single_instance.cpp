#include "quid/gui/window/single_instance.hpp"

#include <QCryptographicHash>
#include <QLocalServer>
#include <QLocalSocket>
#include <QStandardPaths>

namespace quid::gui {
namespace {

/// In the user's private runtime folder: the folder's own path can be too long for a socket.
QString socket_of(std::filesystem::path const& folder) {
    auto const digest = QCryptographicHash::hash(canonical(folder).c_str(), QCryptographicHash::Sha256);
    return QStandardPaths::writableLocation(QStandardPaths::RuntimeLocation) + "/quid-gui-" + digest.toHex().left(16);
}

} // namespace

bool hand_over(std::filesystem::path const& folder, QStringList const& sources) {
    QLocalSocket socket;
    socket.connectToServer(socket_of(folder));
    if (!socket.waitForConnected()) {
        return false;
    }
    socket.write(sources.join(QChar()).toUtf8());
    while (socket.bytesToWrite() > 0 && socket.waitForBytesWritten()) {
    }
    return true;
}

void listen_for_handovers(std::filesystem::path const& folder, QObject& owner,
                          std::function<void(QStringList const&)> const& received) {
    auto* const server = new QLocalServer(&owner);
    QLocalServer::removeServer(socket_of(folder));
    server->listen(socket_of(folder));
    QObject::connect(server, &QLocalServer::newConnection, server, [server, received] {
        auto* const socket = server->nextPendingConnection();
        QObject::connect(socket, &QLocalSocket::readChannelFinished, server, [socket, received] {
            auto const bytes = socket->readAll();
            received(QString::fromUtf8(bytes.constData(), bytes.size()).split(QChar(), Qt::SkipEmptyParts));
            socket->deleteLater();
        });
    });
}

} // namespace quid::gui
