// The rules for contracts whose seller has escrowed its key. exchange/dispute.hpp says what each request does.
#pragma once

#include "quid/cashlib/arbiter/admission.hpp"
#include "quid/cashlib/arbiter/question.hpp"

namespace quid::arbiter {

class Rules {
public:
    Rules(Docket const& docket, Admission& admission) : docket_(docket), store_(*docket.store), admission_(admission) {}

    Result<DisputeAnswer> handle(Instant now, Signed<Resolve> const& request);
    Result<DisputeAnswer> handle(Instant now, Signed<MakeClaim> const& request);
    Result<DisputeAnswer> handle(Instant now, Signed<FetchKey> const& request);
    Result<DisputeAnswer> handle(Instant now, Signed<Confirm> const& request);
    Result<DisputeAnswer> handle(Instant now, Signed<Collect> const& request);
    Result<DisputeAnswer> handle(Instant now, Evidence const& evidence);

    Result<Hearing> hear(Instant now, Signed<EvidenceHeader> const& header);
    Result<DisputeAnswer> rule(Instant now, Question const& question, Verdict verdict);

private:
    enum class Party : std::uint8_t { buyer, seller };
    /// It may change the claim, which is then stored.
    template <class Answer>
    using Step = std::function<Result<Answer>(Instant time, Claim& claim)>;

    /// Takes the step on the contract's claim, which it opens if there is none.
    template <class Request>
    Result<DisputeAnswer> open(Instant now, Signed<Request> const& request, Party party,
                               Step<DisputeAnswer> const& step);
    /// Checks the papers and the pass, cheap checks first, and opens the escrows.
    template <class Request>
    Result<Claim> examine(Instant now, Signed<Request> const& request, Party party);
    /// Takes the step on a claim that is there, if that party signed the request.
    template <class Answer, class Request>
    Result<Answer> carry_on(Instant now, Signed<Request> const& request, Party party, Step<Answer> const& step);
    template <class Answer>
    Result<Answer> take(Step<Answer> const& step, Instant time, Claim& claim);
    template <class Request>
    Result<> check_signer(Signed<Request> const& request, Claim const& claim, Party party) const;

    Docket const& docket_;
    ArbiterStore& store_;
    Admission& admission_;
};

} // namespace quid::arbiter
