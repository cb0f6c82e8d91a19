#include "quid/cashlib/bank/messages.hpp"

namespace quid::bank {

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
    case Refusal::out_of_turn:
        break;
    }
    return "the bank has already answered this withdrawal";
}

} // namespace quid::bank
