#include "quid/cashlib/arbiter/arbiter.hpp"

#include "quid/cashlib/arbiter/first_release_rules.hpp"
#include "quid/cashlib/arbiter/gap.hpp"
#include "quid/cashlib/arbiter/rules.hpp"
#include "quid/cashlib/ecash/escrow_keeper.hpp"

namespace quid::arbiter {
namespace {

/// Who must have signed the request.
template <class Request>
Sender party_to(Request const& request) {
    if constexpr (std::is_same_v<Request, EvidenceHeader>) {
        return Sender::of(request);
    } else if constexpr (std::is_same_v<Request, first_release::OpenClaim>) {
        return {first_release::id_of(request.agreement.value.contract), false};
    } else if constexpr (requires { request.papers; }) {
        return {request.papers.offer.value.id(), std::is_same_v<Request, Resolve>};
    } else {
        return {request.contract, std::is_same_v<Request, FetchKey> || std::is_same_v<Request, Confirm> ||
                                      std::is_same_v<Request, first_release::Complaint>};
    }
}

template <class Request>
std::optional<Sender> proven_sender(Docket const& docket, Signed<Request> const& request) {
    auto const sender = party_to(request.value);
    std::optional<VerifyingKey> key;
    if (auto const claim = docket.store->find(sender.contract)) {
        key = sender.is_buyer ? claim->buyer_key : claim->terms.seller_key;
    } else if (auto const old = docket.store->find_first_release(sender.contract)) {
        key = sender.is_buyer ? old->buyer_key : old->contract.seller_key;
    }
    return key && docket.notary->primitives().verify(*key, request) ? std::optional(sender) : std::nullopt;
}

std::optional<Sender> proven_sender(Docket const& docket, Evidence const& evidence) {
    return proven_sender(docket, evidence.header);
}

tl::unexpected<Error> not_judging_yet() {
    return fail_for_now("the arbiter has only just started, and will judge again within two minutes");
}

} // namespace

struct Arbiter::Parts {
    Parts(Docket shared, community::ParametersSource parameters, ecash::Scheme& chosen)
        : docket(std::move(shared)), scheme(chosen),
          admission(docket,
                    parameters ? std::move(parameters)
                               : std::bind_front(&ArbiterStore::parameters_after, docket.store.get()),
                    scheme) {}

    [[nodiscard]] DisputeWindows windows() {
        auto const charter = admission.newest_charter();
        return charter ? charter->current().windows : DisputeWindows{std::chrono::hours(1), std::chrono::hours(1)};
    }

    Docket docket;
    ecash::Scheme& scheme;
    Admission admission;
    Rules rules{docket, admission};
    FirstReleaseRules first_release{docket};

    std::mutex wait_mutex;
    /// By the monotonic clock. Set for as long as the store may have lost time.
    std::optional<Instant> wait_ends;
    std::atomic<bool> is_waiting = false;
};

Result<std::unique_ptr<Arbiter>> Arbiter::open(store::Place const& place, community::ArbiterSecrets const& secrets,
                                               community::ParametersSource parameters) {
    QUID_TRY(store, open_store(place, store::IfMissing::refuse));
    return std::make_unique<Arbiter>(std::move(store), secrets, ecash::make_escrow_keeper(secrets.escrow),
                                     std::move(parameters));
}

Arbiter::Arbiter(std::unique_ptr<ArbiterStore> store, community::ArbiterSecrets secrets,
                 std::shared_ptr<EscrowKeeper> escrows, community::ParametersSource parameters, ecash::Scheme& scheme,
                 std::shared_ptr<Notary> notary, Limits const& limits)
    : parts_(std::make_unique<Parts>(
          Docket{std::move(store), std::move(secrets), std::move(escrows), std::move(notary), limits},
          std::move(parameters), scheme)) {}

Arbiter::~Arbiter() = default;

Result<DisputeAnswer> Arbiter::answer(Instant now, DisputeRequest const& request) {
    if (parts_->is_waiting) {
        return not_judging_yet();
    }
    if (auto const* const fetch = std::get_if<Signed<FetchKey>>(&request);
        fetch != nullptr && parts_->docket.store->find_first_release(fetch->value.contract)) {
        return parts_->first_release.handle(now, *fetch);
    }
    return std::visit(
        [&]<class Request>(Request const& chosen) {
            if constexpr (requires(Rules& rules) { rules.handle(now, chosen); }) {
                return parts_->rules.handle(now, chosen);
            } else {
                return parts_->first_release.handle(now, chosen);
            }
        },
        request);
}

Result<Hearing> Arbiter::hear(Instant now, Signed<EvidenceHeader> const& header) {
    return parts_->is_waiting ? not_judging_yet() : parts_->rules.hear(now, header);
}

Result<DisputeAnswer> Arbiter::rule(Instant now, Question const& question, Verdict verdict) {
    return parts_->is_waiting ? not_judging_yet() : parts_->rules.rule(now, question, verdict);
}

community::FeedPage Arbiter::feed(Instant now, std::uint64_t from) {
    auto const& docket = parts_->docket;
    return docket.decide(parts_->is_waiting ? stored_time().value_or(now) : now, [&](Instant time) {
        return docket.store->feed().page(time, from, docket.secrets.feed, docket.notary->primitives());
    });
}

Result<Signed<community::ClaimsGap>> Arbiter::admit_gap(Instant now, Instant date,
                                                        Signed<community::FeedHead> const& head) {
    auto const& docket = parts_->docket;
    QUID_TRY(gap, explain(docket, now, date, parts_->windows(), head));
    return docket.notary->primitives().sign(docket.secrets.feed, gap);
}

std::optional<community::ClaimsGap> Arbiter::last_gap() {
    return parts_->docket.store->last_gap();
}

std::uint64_t Arbiter::feed_length() {
    return parts_->docket.store->feed().end().length;
}

Result<Bytes> Arbiter::answer_reader(Instant now, Instant date, ByteView request) {
    QUID_TRY(decoded, decode<community::ClaimsFeedRequest>(request));
    if (auto const* const head = std::get_if<Signed<community::FeedHead>>(&decoded.asked)) {
        QUID_TRY(gap, admit_gap(now, date, *head));
        return encode(gap);
    }
    auto const& read = std::get<community::FeedRequest>(decoded.asked);
    if (read.name != community::FeedName::claims) {
        return fail("this is not a request for the arbiter's feed");
    }
    return encode(feed(now, read.from));
}

bool Arbiter::waits_for_wallets(Instant monotonic, Instant date) {
    std::scoped_lock const lock(parts_->wait_mutex);
    auto& ends = parts_->wait_ends;
    if (auto const served = parts_->docket.store->last_served(); !served || date <= *served + longest_trusted_pause) {
        ends.reset();
    } else if (!ends) {
        ends = monotonic + wait_for_wallets(parts_->windows());
    }
    parts_->is_waiting = ends && monotonic < *ends;
    return parts_->is_waiting;
}

std::optional<Instant> Arbiter::stored_time() {
    return parts_->docket.store->clock();
}

void Arbiter::store_time(Instant now, Instant date) {
    auto& store = *parts_->docket.store;
    if (auto const gap = store.last_gap()) {
        // The arbiter may not have known the community's windows when it found the gap.
        now = std::max(now, first_date_after(*gap, parts_->windows()));
    }
    parts_->docket.decide(now, [&](Instant time) {
        // Every store begins at the calendar's date, and may have dated its feed before this is first called.
        if (!store.least_lag()) {
            store.note_lag(time, {});
        }
        store.note_lag(time, date - time);
        store.set_last_served(date);
        store.forget_lags_before(time - lag_memory);
        // No pass of a pseudonym that has been idle this long is accepted any more.
        store.forget_charges_before(time - 2 * lag_memory);
        return true;
    });
}

std::shared_ptr<community::Charter const> Arbiter::charter() {
    return parts_->admission.newest_charter();
}

std::uint64_t Arbiter::requests_put_off() const {
    return parts_->admission.requests_put_off();
}

Result<> Arbiter::learn(CommunityId const& community, std::span<Signed<community::Parameters> const> versions) {
    auto const& docket = parts_->docket;
    auto const add = [&]() -> Result<> {
        auto const known = charter();
        if (known && known->id() != community) {
            return fail("this arbiter serves another community: make a new one with `quid arbiter init`");
        }
        auto longer = known ? *known : community::Charter(community, parts_->scheme.primitives());
        std::vector<Signed<community::Parameters>> added;
        for (auto const& version : versions) {
            if (version.value.version <= longer.version()) {
                continue;
            }
            QUID_CHECK(longer.add(version));
            if (auto const& named = version.value.arbiter;
                encode(named) != encode(docket.secrets.describe(named.server, parts_->scheme))) {
                return fail("that community has another arbiter");
            }
            added.push_back(version);
        }
        docket.store->add_parameters(added);
        return {};
    };
    Result<> outcome;
    docket.store->transact([&] { outcome = add(); });
    return outcome;
}

bool Arbiter::knows(ContractId const& contract) {
    auto& store = *parts_->docket.store;
    return store.find(contract) || store.find_first_release(contract);
}

std::optional<Sender> Arbiter::sender_of(DisputeRequest const& request) {
    return std::visit([this](auto const& chosen) { return proven_sender(parts_->docket, chosen); }, request);
}

std::int64_t Arbiter::claims() {
    return parts_->docket.store->count_claims();
}

} // namespace quid::arbiter
