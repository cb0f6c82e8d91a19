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

SigningKey BankFront::feed_key() {
    return store_.signing_keys().value().feed;
}

std::vector<Signed<community::Parameters>> BankFront::parameters_after(std::uint32_t version) {
    return store_.parameters_after(version, bank::max_parameters_page);
}

std::optional<bank::AccountNumber> BankFront::sender_of(ByteView request) {
    auto const decoded = decode<bank::Request>(request);
    auto const signer = [&](ecash::AccountKey const& key, auto const& message) {
        auto const account = store_.account(key);
        return account && real_primitives().verify(account->request_key, message) ? std::optional(account->number)
                                                                                  : std::nullopt;
    };
    if (auto const* const replay = decoded ? std::get_if<Signed<bank::Replay>>(&*decoded) : nullptr) {
        return signer(replay->value.latest.value.account, *replay);
    }
    auto const* const named = decoded ? std::get_if<Signed<bank::MemberRequest>>(&*decoded) : nullptr;
    return named != nullptr ? signer(named->value.account, *named) : std::nullopt;
}

} // namespace quid::services
