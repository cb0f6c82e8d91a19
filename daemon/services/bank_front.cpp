#include "quid/daemon/services/bank_front.hpp"

#include "quid/cashlib/bank/messages.hpp"
#include "quid/cashlib/bank/store.hpp"

namespace quid::services {

Result<std::unique_ptr<BankFront>> BankFront::open(store::Place const& place) {
    QUID_TRY(database, store::Database::open(place, bank::schema, store::IfMissing::refuse, store::Checking::none));
    auto owned = std::make_unique<bank::BankStore>(std::move(database));
    auto& store = *owned;
    QUID_TRY(bank, bank::Bank::open(std::move(owned), ecash::cl_scheme()));
    return std::unique_ptr<BankFront>(new BankFront(std::move(bank), store));
}

std::uint64_t BankFront::feed_length(community::FeedName name) {
    return store_.feed(name).end().length;
}

std::optional<bank::AccountNumber> BankFront::sender_of(ByteView request) {
    auto const decoded = decode<bank::Request>(request);
    auto const* const named = decoded ? std::get_if<Signed<bank::MemberRequest>>(&*decoded) : nullptr;
    auto const account = named != nullptr ? store_.account(named->value.account) : std::nullopt;
    return account && real_primitives().verify(account->request_key, *named) ? std::optional(account->number)
                                                                             : std::nullopt;
}

} // namespace quid::services
