#include "quid/daemon/services/bank_front.hpp"

#include "quid/cashlib/bank/gate.hpp"
#include "quid/cashlib/bank/store.hpp"

namespace quid::services {

Result<std::unique_ptr<BankFront>> BankFront::open(store::Place const& place) {
    QUID_TRY(database, store::Database::open(place, bank::schema, store::IfMissing::refuse, store::Checking::none));
    auto owned = std::make_unique<bank::BankStore>(std::move(database));
    auto& store = *owned;
    store.never_catch_up();
    QUID_TRY(bank, bank::Bank::open(std::move(owned), ecash::cl_scheme()));
    return std::unique_ptr<BankFront>(new BankFront(std::move(bank), store));
}

bool BankFront::is_behind() {
    return store_.is_behind();
}

std::uint64_t BankFront::feed_length(community::FeedName name) {
    return store_.feed(name).end().length;
}

community::FeedPosition BankFront::serials_at(std::uint64_t length) {
    return store_.feed(community::FeedName::serials).position(length);
}

community::FeedPage BankFront::serials_up_to(community::FeedPosition const& end, std::uint64_t entries) {
    constexpr auto name = community::FeedName::serials;
    community::FeedPage page{{}, sign(feed_key(), community::FeedHead{name, end})};
    store_.feed(name).read(end.length - entries, end.length,
                           [&](ByteView entry) { page.entries.push_back(to_bytes(entry)); });
    return page;
}

Digest BankFront::edition() {
    return hash_of("quid bank edition", bank_->parameters().version,
                   store_.feed(community::FeedName::revocations).end(), store_.gaps().newest());
}

bank::Gate BankFront::gate() {
    return bank_->gate();
}

SigningKey BankFront::feed_key() {
    return store_.signing_keys().value().feed;
}

std::vector<Signed<community::Parameters>> BankFront::parameters_after(std::uint32_t version) {
    return store_.parameters_after(version, bank::max_parameters_page);
}

std::optional<bank::AccountNumber> BankFront::sender_of(bank::Request const& request) {
    auto const signer = [&](ecash::AccountKey const& key, bank::MachineNumber number, auto const& message) {
        auto const account = store_.account(key);
        // A machine of an earlier phrase can still deposit.
        auto const former = account ? std::nullopt : store_.former_key(key);
        auto const machine = account || former
                                 ? store_.machines().find({account ? account->number : former->account, number})
                                 : std::nullopt;
        return machine && real_primitives().verify(machine->request_key, message) ? std::optional(machine->id.account)
                                                                                  : std::nullopt;
    };
    if (auto const* const replay = std::get_if<Signed<bank::Replay>>(&request)) {
        auto const& slip = replay->value.latest.value;
        return signer(slip.account, slip.provenance.machine, *replay);
    }
    auto const* const named = std::get_if<Signed<bank::MemberRequest>>(&request);
    return named != nullptr ? signer(named->value.account, named->value.machine, *named) : std::nullopt;
}

} // namespace quid::services
