// A TLS handshake in which neither side shows its certificate. Each shows a pseudo-certificate instead: a fresh key
// that lasts a day, with a proof that a real certificate has signed it. TLS itself is unchanged.
//
// usage: tls AUTHORITY.pem HOST SERVER.pem CLIENT.pem
#include "holder.hpp"

#include <openssl/ssl.h>
#include <openssl/x509v3.h>

using namespace quid;

namespace {

template <class T>
using Held = std::unique_ptr<T, void (*)(T*)>;

constexpr std::chrono::seconds lifetime = std::chrono::days(1);

/// One that is made from a UUID needs no registration.
Held<ASN1_OBJECT> proof_extension() {
    return {OBJ_txt2obj("2.25.163285519426372411390764119873401265531", 1), ASN1_OBJECT_free};
}

/// The real certificate signs the fresh key, and is valid when the pseudo-certificate begins.
cert::Claim claim_of(X509 const* pseudo, cert::Scope const& scope) {
    Digest key;
    X509_pubkey_digest(pseudo, EVP_sha256(), key.bytes.data(), nullptr);
    std::tm begins{};
    ASN1_TIME_to_tm(X509_get0_notBefore(pseudo), &begins);
    return {scope, hash_of("example TLS key", key), Instant(std::chrono::seconds(timegm(&begins)))};
}

struct Identity {
    Held<EVP_PKEY> key{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
    Held<X509> pseudo{X509_new(), X509_free};

    Identity() {
        X509_set_version(pseudo.get(), X509_VERSION_3);
        X509_set_pubkey(pseudo.get(), key.get());
        X509_gmtime_adj(X509_getm_notBefore(pseudo.get()), 0);
        X509_gmtime_adj(X509_getm_notAfter(pseudo.get()), lifetime.count());
    }

    void attach(cert::Proof const& proof) const {
        auto const bytes = encode(proof);
        Held<ASN1_OCTET_STRING> const value(ASN1_OCTET_STRING_new(), ASN1_OCTET_STRING_free);
        ASN1_OCTET_STRING_set(value.get(), bytes.data(), static_cast<int>(bytes.size()));
        Held<X509_EXTENSION> const extension(
            X509_EXTENSION_create_by_OBJ(nullptr, proof_extension().get(), 1, value.get()), X509_EXTENSION_free);
        X509_add_ext(pseudo.get(), extension.get(), -1);
        X509_sign(pseudo.get(), key.get(), EVP_sha256());
    }
};

/// Takes the place of OpenSSL's check of the peer's chain.
struct Doorman {
    cert::Scope scope;
    cert::Verifier verifier;
    Result<cert::Disclosure> last = fail("the peer showed nothing");

    Result<cert::Disclosure> check(X509 const* pseudo) {
        auto const claim = claim_of(pseudo, scope);
        // The proof does not cover the stated end, so the start decides.
        if (auto const age = wall_clock() - claim.time; age > lifetime || age < -std::chrono::minutes(5)) {
            return fail("the pseudo-certificate is not current");
        }
        auto* const extension = X509_get_ext(pseudo, X509_get_ext_by_OBJ(pseudo, proof_extension().get(), -1));
        if (extension == nullptr) {
            return fail("the certificate has no proof");
        }
        auto const* const value = X509_EXTENSION_get_data(extension);
        QUID_TRY(proof, decode<cert::Proof>({value->data, static_cast<std::size_t>(value->length)}));
        QUID_CHECK(verifier.verify(claim, proof));
        return proof.disclosure;
    }

    static int admit(X509_STORE_CTX* chain, void* doorman) {
        auto& self = *static_cast<Doorman*>(doorman);
        self.last = attempt([&] { return self.check(X509_STORE_CTX_get0_cert(chain)); });
        X509_STORE_CTX_set_error(chain, self.last ? X509_V_OK : X509_V_ERR_APPLICATION_VERIFICATION);
        return self.last ? 1 : 0;
    }
};

Held<SSL> endpoint(Identity const& own, Doorman& doorman) {
    Held<SSL_CTX> const context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
    SSL_CTX_set_min_proto_version(context.get(), TLS1_3_VERSION);
    SSL_CTX_use_certificate(context.get(), own.pseudo.get());
    SSL_CTX_use_PrivateKey(context.get(), own.key.get());
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    SSL_CTX_set_cert_verify_callback(context.get(), Doorman::admit, &doorman);
    // A proof is larger than the usual limit for a chain, and than a session ticket can hold.
    SSL_CTX_set_max_cert_list(context.get(), cert::longest_proof + 4096);
    SSL_CTX_set_num_tickets(context.get(), 0);
    return {SSL_new(context.get()), SSL_free};
}

/// Through memory. Returns what the server reads of the client's greeting.
std::string greet(Held<SSL> const& client, Held<SSL> const& server) {
    std::array<BIO*, 2> ends{};
    BIO_new_bio_pair(&ends[0], 1 << 20, &ends[1], 1 << 20);
    SSL_set_bio(client.get(), ends[0], ends[0]);
    SSL_set_bio(server.get(), ends[1], ends[1]);
    for (int flight = 0; flight < 3; ++flight) {
        SSL_connect(client.get());
        SSL_accept(server.get());
    }
    std::string text = "hello";
    SSL_write(client.get(), text.data(), static_cast<int>(text.size()));
    text.resize(std::max(SSL_read(server.get(), text.data(), static_cast<int>(text.size())), 0));
    return text;
}

} // namespace

int main(int argc, char** argv) try {
    std::vector<std::string> const words(argv + 1, argv + argc);
    if (words.size() != 4) {
        fmt::print(stderr, "usage: tls AUTHORITY.pem HOST SERVER.pem CLIENT.pem\n");
        return 2;
    }
    auto servers = policy_of(words[0], "pseudonym = 'none'\nusage.purposes = 'serverAuth'");
    servers.form.names.push_back({.place = cert::NamePlace::host, .values = {words[1]}});
    auto const clients = policy_of(words[0], "usage.purposes = 'clientAuth'\nsubject.O = 'shown'");
    // The server knows a client again, and no other server can tell that it is the same.
    auto const scope = hash_of<cert::Scope>("example TLS host", words[1]);

    // These are made ahead of time, and serve any number of handshakes.
    Identity const server;
    server.attach(or_throw(prove_with(words[2], servers, claim_of(server.pseudo.get(), scope))));
    Identity const client;
    auto const clients_proof = or_throw(prove_with(words[3], clients, claim_of(client.pseudo.get(), scope)));
    client.attach(clients_proof);

    Doorman at_client{scope, {servers, no_revocations(servers)}};
    Doorman at_server{scope, {clients, no_revocations(clients)}};
    auto const greeting = greet(endpoint(client, at_client), endpoint(server, at_server));
    or_throw(at_client.last);
    auto const visitor = or_throw(at_server.last);
    fmt::print("The client has reached {}.\nThe server has read \"{}\" from {}, of {}.\n", words[1], greeting,
               to_hex(*visitor.pseudonym).substr(0, 16), visitor.names.at(0));

    Identity const thief;
    thief.attach(clients_proof);
    bool const got_in = !greet(endpoint(thief, at_client), endpoint(server, at_server)).empty();
    fmt::print("A thief with a copy of the proof {}.\n", got_in ? "got in" : "was refused");
    return got_in ? 1 : 0;
} catch (std::exception const& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
