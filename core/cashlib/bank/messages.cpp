#include "quid/cashlib/bank/messages.hpp"

namespace quid::bank {

Digest digest_of(MemberRequest::Order const& order) {
    return hash_of("quid order", order);
}

Credits Roster::withdrawn_beside(MachineNumber machine) const {
    // The figures may be hostile, so the sum stops before it can overflow.
    std::int64_t sum = 0;
    for (auto const& entry : machines) {
        sum = std::min(sum + (entry.number == machine ? 0 : count(entry.withdrawn)), count(ledger::Flow::last));
    }
    return Credits{sum};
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
    case Refusal::closed:
        return "the bank's operator has closed the account";
    case Refusal::removed:
        return "this machine has been removed from its account";
    case Refusal::too_many_machines:
        return "the account has as many machines as the bank allows, counting unused links: `quid unlink` removes one";
    case Refusal::unknown_link:
        return "this link has expired or was withdrawn: run `quid link` again on the first machine";
    case Refusal::used_link:
        return "this link has already been used: run `quid link` again on the first machine";
    case Refusal::unknown_gift:
        return "the bank does not know this gift: ask its giver to look at `quid gifts`";
    case Refusal::gift_taken:
        return "this gift has already been received, or taken back";
    case Refusal::gift_unfinished:
        return "the bank does not have all of this gift yet: try again once its giver has been online";
    case Refusal::no_member_invites:
        return "a gift opens no account in this community: ask the bank's operator for an invite, and then run `quid "
               "receive`";
    case Refusal::gift_too_small:
        return "this gift is too small to open an account: ask its giver for one made with `quid send --invite`";
    case Refusal::out_of_turn:
        break;
    }
    return "the bank has already answered this withdrawal";
}

} // namespace quid::bank
