#include "quid/cashlib/ecash/values.hpp"

namespace quid::ecash {

KeyId id_of(BankKey const& key) {
    return hash_of<KeyId>("quid bank key", key);
}

SerialHash short_hash(Serial const& serial) {
    SerialHash prefix;
    std::copy_n(hash_of("quid serial", serial).bytes.begin(), prefix.bytes.size(), prefix.bytes.begin());
    return prefix;
}

Ticket ticket_for(AccountKey const& seller, TicketNonce const& nonce) {
    return hash_of<Ticket>("quid ticket", seller, nonce);
}

SessionMark mark_for(SessionId const& session, Ticket const& ticket) {
    return hash_of<SessionMark>("quid session mark", session, ticket);
}

Payee CoinTerms::payee() const {
    return hash_of<Payee>("quid payee", community, ticket, session);
}

} // namespace quid::ecash
