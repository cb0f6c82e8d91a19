#include "quid/daemon/services/admission_desk.hpp"

#include "quid/daemon/http/bell.hpp"
#include "quid/daemon/services/replies.hpp"

#include <spdlog/spdlog.h>

#include <future>
#include <sys/resource.h>
#include <unistd.h>

namespace quid::services {
namespace {

/// Then its process ends, and gives back its memory.
constexpr auto verifiers_patience = std::chrono::minutes(10);
/// Between servers that share a database.
constexpr Duration clock_skew = std::chrono::minutes(1);

http::Response reply_with(AdmissionReply const& reply) {
    return binary_response(encode(reply));
}

} // namespace

AdmissionDesk::AdmissionDesk(Stores& stores)
    : stores_(stores), offers_(stores), thread_(std::bind_front(&AdmissionDesk::check_proofs, this)) {}

http::Response AdmissionDesk::answer(http::Request const& request) {
    auto asked = decode<AdmissionRequest>(as_bytes(request.body));
    if (!asked) {
        return http::plain_text(400, asked.error().message);
    }
    if (auto* const proved = std::get_if<ProvedWish>(&*asked)) {
        return enqueue(std::move(*proved), request.subscriber);
    }
    auto const* const join = std::get_if<BlindJoin>(&*asked);
    return reply_with(join != nullptr ? serve(*join) : serve(std::get<OfferRequest>(*asked)));
}

AdmissionReply AdmissionDesk::serve(OfferRequest const& request) {
    auto const offer = offers_.current();
    if (!offer) {
        return AdmissionRefusal::closed;
    }
    auto const rest =
        ByteView(offer->encoded).subspan(std::min<std::size_t>(request.first_byte, offer->encoded.size()));
    return OfferPart{offer->digest, static_cast<std::uint32_t>(offer->encoded.size()),
                     std::chrono::floor<std::chrono::seconds>(wall_clock()),
                     to_bytes(rest.first(std::min(rest.size(), offer_part_bytes)))};
}

AdmissionReply AdmissionDesk::serve(BlindJoin const& request) {
    auto const offer = offers_.current();
    if (!offer || !offer->terms.invite_key) {
        return AdmissionRefusal::closed;
    }
    if (!offer->terms.invite_key->has_signed(request.code, request.signature)) {
        return AdmissionRefusal::invalid;
    }
    return open_account(token_of(request.code), offer->terms, request.keys);
}

AdmissionReply AdmissionDesk::open_account(bank::AdmissionToken const& token, admission::Terms const& terms,
                                           AccountKeys const& keys) {
    return stores_.use([&](OpenStores const& open) {
        return JoinReply{encode(open.bank->gate().admit(wall_clock(), token, Credits{terms.credit},
                                                        {{}, keys.account, keys.request_key, keys.proof}))};
    });
}

http::Response AdmissionDesk::enqueue(ProvedWish asked, std::string const& subscriber) {
    // It stands if the turn does not come in time.
    auto response = reply_with(AdmissionRefusal::busy);
    std::scoped_lock const lock(mutex_);
    if (waiting_.size() < most_waiting &&
        std::cmp_less(std::ranges::count(waiting_, subscriber, &Waiting::subscriber), most_waiting_per_address)) {
        response.bell = std::make_shared<http::Bell>();
        response.longest_hold = longest_wait_for_verdict;
        waiting_.push_back({std::move(asked), subscriber, response.bell});
        has_come_.notify_one();
    }
    return response;
}

std::optional<AdmissionDesk::Waiting> AdmissionDesk::next_waiting(std::stop_token const& stop) {
    std::unique_lock lock(mutex_);
    if (!has_come_.wait_for(lock, stop, verifiers_patience, [&] { return !waiting_.empty(); })) {
        return std::nullopt;
    }
    // Another variant costs a new set-up. Those that came meanwhile wait for the next turn, so that none is passed
    // over.
    if (in_turn_ == 0) {
        std::ranges::stable_sort(waiting_, {}, [&](Waiting const& one) {
            auto const& variant = one.asked.credential.proof.variant;
            return std::pair(variant != last_variant_, variant);
        });
        in_turn_ = waiting_.size();
    }
    --in_turn_;
    auto next = std::move(waiting_.front());
    waiting_.erase(waiting_.begin());
    return next;
}

void AdmissionDesk::check_proofs(std::stop_token const& stop) {
    while (!stop.stop_requested()) {
        auto const next = next_waiting(stop);
        if (!next) {
            verifier_.reset();
        } else if (!next->bell.expired()) {
            auto const reply = attempt([&] { return Result<AdmissionReply>(judge(next->asked, stop)); });
            if (!reply) {
                spdlog::error("Cannot check a certificate's proof: {}", reply.error().message);
            }
            if (auto const bell = next->bell.lock()) {
                bell->ring(std::string(as_text(encode(reply.value_or(AdmissionRefusal::out_of_order)))));
            }
        }
    }
}

AdmissionReply AdmissionDesk::judge(ProvedWish const& asked, std::stop_token const& stop) {
    auto const& [wish, credential] = asked;
    auto const offer = offers_.current();
    auto const now = wall_clock();
    if (!offer) {
        return AdmissionRefusal::closed;
    }
    if (credential.offer != offer->digest || credential.time < now - credential_lifetime ||
        credential.time > now + clock_skew) {
        return AdmissionRefusal::outdated;
    }
    if (!offer->revocations.check_fresh(now)) {
        return AdmissionRefusal::out_of_order;
    }
    auto const* const keys = std::get_if<AccountKeys>(&wish);
    if ((keys == nullptr) != offer->terms.invite_key.has_value()) {
        return AdmissionRefusal::invalid;
    }
    if (!verifier_ || verifiers_offer_ != offer->digest) {
        verifier_.emplace(offer->terms.policy, offer->revocations);
        verifiers_offer_ = offer->digest;
    }
    auto const community = stores_.use([](OpenStores const& open) { return open.bank_front->parameters().id(); });
    cert::Claim const claim{admission::Application::scope_of({community.bytes}), message_for(wish), credential.time};
    last_variant_ = credential.proof.variant;
    // The priority passes on to the prover's process. This thread keeps its own, since it takes the stores' locks.
    auto const verdict = std::async(std::launch::async, [&, &proof = credential.proof] {
                             setpriority(PRIO_PROCESS, gettid(), PRIO_MAX);
                             return verifier_->verify(claim, proof, stop);
                         }).get();
    if (!verdict) {
        return verdict.error().is_verdict() ? AdmissionRefusal::invalid : throw Failure(verdict.error());
    }

    bank::AdmissionToken const token{credential.proof.disclosure.pseudonym.value().bytes};
    if (keys != nullptr) {
        return open_account(token, offer->terms, *keys);
    }
    auto signature =
        admission::sign_blindly(offer->settings.invite_secret.value(), std::get<admission::BlindedInvite>(wish));
    if (!signature) {
        return AdmissionRefusal::invalid;
    }
    bool const is_allowed =
        stores_.use([&](OpenStores const& open) { return open.bank->gate().allows_invite(token, claim.message); });
    return is_allowed ? AdmissionReply(std::move(*signature)) : AdmissionRefusal::used;
}

} // namespace quid::services
