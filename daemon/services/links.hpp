#pragma once

#include "quid/cashlib/exchange/dispute.hpp"
#include "quid/cashlib/wallet/link.hpp"
#include "quid/daemon/http/client.hpp"
#include "quid/daemon/services/news_messages.hpp"

#include <list>
#include <mutex>

namespace quid::services {

/// A member's connections to its servers. Safe to share between threads.
///
/// Requests that name the account share a connection and a TLS session, and each other request has one of its own. A
/// bank often hosts the arbiter, and sharing would tie an account to a disputed torrent or to a feed read, even through
/// a proxy. For the same reason, Tor is asked for one circuit each for named requests, reads, disputes and publishing.
class ServerLinks final : public wallet::Link {
public:
    explicit ServerLinks(http::RouteSource route = {});

    [[nodiscard]] Result<Bytes> ask_bank(std::string const& url, std::optional<community::TlsPin> const& pin,
                                         ByteView request, wallet::Asker asker) override;
    [[nodiscard]] Result<wallet::Answers> read_ahead(community::Server const& bank,
                                                     wallet::Bookmarks const& from) override;
    /// Returns once they differ from `known`, or after some minutes.
    [[nodiscard]] Result<Editions> await_news(community::Server const& server, Editions const& known);
    [[nodiscard]] Result<Bytes> read_arbiter_feed(community::Server const& arbiter, ByteView request) override;
    /// Only the arbiter's own refusal can be final.
    [[nodiscard]] Result<DisputeAnswer> ask_arbiter(community::Server const& arbiter, DisputeRequest const& request);
    /// These two carry a guest's envelope to the catalogue.
    [[nodiscard]] Result<Bytes> ask_catalogue(community::Server const& bank, ByteView envelope);
    [[nodiscard]] Result<Bytes> ask_as_publisher(community::Server const& bank, ByteView envelope);

    /// Carries an AdmissionRequest.
    [[nodiscard]] Result<Bytes> ask_admission(community::Server const& bank, ByteView request);

    /// Makes the requests under way, and all later ones, fail.
    void cancel();

private:
    [[nodiscard]] http::Route route_for(std::string_view circuit) const;
    [[nodiscard]] http::ClientOptions options_for(std::string_view circuit, std::optional<community::TlsPin> const& pin,
                                                  std::size_t bytes) const;
    /// Without a body, it is a GET.
    Result<http::Response> send(http::Client& client, std::string const& server, std::string_view path,
                                std::optional<std::string> body) const;
    Result<Bytes> post(http::Client& client, std::string const& server, std::string_view path, std::string body) const;
    /// Runs `work` with a client of its own.
    template <class Work>
    auto anonymously(http::ClientOptions options, Work const& work);
    [[nodiscard]] http::Client& account_connection(community::TlsPin const& pin);
    Result<Bytes> post_anonymously(std::string const& server, std::optional<community::TlsPin> const& pin,
                                   std::string_view path, std::string body, std::string_view circuit = "reads");

    http::RouteSource route_;
    /// Keeps our circuits from those of other programs that use the same Tor.
    std::string circuit_password_;
    std::mutex mutex_;
    bool cancelled_ = false;
    std::map<community::TlsPin, http::Client> account_connections_;
    /// They carry nothing but what all members ask alike.
    std::map<community::TlsPin, http::Client> news_connections_;
    std::list<http::Client> anonymous_connections_;
};

} // namespace quid::services
