#include "quid/cashlib/bank/messages.hpp"

namespace quid::bank {

Digest digest_of(MemberRequest::Order const& order) {
    return hash_of("quid order", order);
}

bool is_too_old(ByteView request) {
    auto const begins_like = [&](Request const& named) {
        return request.size() >= 2 && request[0] == 1 && request[1] == named.index();
    };
    return begins_like(JoinRequest{}) || begins_like(Signed<MemberRequest>{});
}

std::string_view explain(Refusal refusal) {
    switch (refusal) {
    case Refusal::malformed:
        return "the bank did not understand the request, so it runs an older version of Quid: ask its operator to "
               "upgrade";
    case Refusal::unknown_invite:
        return "the bank does not know this invite: ask its operator for a new one";
    case Refusal::used_invite:
        return "this invite has already been used: ask the bank's operator for a new one";
    case Refusal::expired_invite:
        return "this invite has expired or was withdrawn: ask the bank's operator for a new one";
    case Refusal::retired_key:
        return "the bank no longer signs with that key";
    case Refusal::unknown_account:
        return "the bank has no account for this recovery phrase: check that the link is your community's";
    case Refusal::invalid:
        return "the bank found the request invalid";
    case Refusal::frozen:
        return "the account is frozen: ask the bank's operator";
    case Refusal::in_debt:
        return "the account owes credit to sellers, which blocks withdrawals until it is paid";
    case Refusal::too_little_credit:
        return "the account has too little credit";
    case Refusal::over_quota:
        return "the account has withdrawn and returned as many coins as the bank allows in one day";
    case Refusal::replaced:
        return "this recovery phrase has been replaced: restore the account with its new phrase, or tell the bank's "
               "operator if you did not ask for one";
    case Refusal::too_soon:
        return "an account can get a new phrase only once in 30 days";
    case Refusal::superseded:
        return "this folder is an old copy, or its account was restored elsewhere, so it has stopped spending";
    case Refusal::out_of_turn:
        break;
    }
    return "the bank has already answered this withdrawal";
}

} // namespace quid::bank
