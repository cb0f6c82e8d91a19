#include "quid/daemon/services/arbiter_desk.hpp"

#include "quid/base/ticker.hpp"
#include "quid/base/uptime.hpp"
#include "quid/cashlib/arbiter/piece_judge.hpp"
#include "quid/daemon/services/replies.hpp"

namespace quid::services {
namespace {

http::Response not_understood(Error const& error) {
    return http::plain_text(error.kind == ErrorKind::incompatible ? status_server_too_old : 400, error.message);
}

http::Response dispute_response(Result<DisputeAnswer> outcome) {
    if (!outcome && outcome.error().kind == ErrorKind::incompatible) {
        return not_understood(outcome.error());
    }
    return binary_response(
        encode_secret(outcome ? DisputeReply(std::move(*outcome))
                              : DisputeReply(DisputeRefusal{outcome.error().message, !outcome.error().is_verdict()})));
}

std::size_t stated_length(http::Request const& request) {
    return std::stoull(std::string(http::header(request.headers, "Content-Length")));
}

/// What comes before the ciphertext in an encoded Evidence.
struct EvidenceStart {
    Signed<EvidenceHeader> header;
    std::uint32_t length = 0;

    [[nodiscard]] std::size_t encoded_size() const { return encode(DisputeRequest(Evidence{header})).size(); }
};

/// Nothing for a request of another kind.
Result<std::optional<EvidenceStart>> read_evidence_start(ByteView start) {
    auto const sample = encode(DisputeRequest(Evidence()));
    constexpr std::size_t version_and_kind = 2;
    Reader in(start);
    try {
        if (!std::ranges::equal(in.take(version_and_kind), std::span(sample).first(version_and_kind))) {
            return std::nullopt;
        }
        return EvidenceStart{in.read<Signed<EvidenceHeader>>(), in.read<std::uint32_t>()};
    } catch (DecodeError const& error) {
        return fail("malformed data: {}", error.what());
    }
}

} // namespace

template <class Work>
auto ArbiterDesk::with_arbiter(Work const& work) {
    try {
        return stores_.use([&](OpenStores const& open) { return work(*open.arbiter, time_.now(*open.arbiter)); });
    } catch (Failure const& failure) {
        time_.stop(failure.what());
        throw;
    }
}

class ArbiterDesk::EvidenceReader final : public http::BodyReader {
public:
    EvidenceReader(ArbiterDesk& desk, arbiter::Question question, arbiter::PieceJudge judge)
        : desk_(desk), question_(std::move(question)), judge_(std::move(judge)),
          sender_(arbiter::Sender::of(question_.header)), upload_(desk.evidence_.begin_upload(sender_)) {}
    EvidenceReader(EvidenceReader const&) = delete;
    EvidenceReader& operator=(EvidenceReader const&) = delete;
    ~EvidenceReader() override { desk_.evidence_.end_upload(sender_, upload_); }

    void take(std::string_view part) override {
        if (desk_.evidence_.is_newest(sender_, upload_)) {
            desk_.evidence_.charge(sender_, part.size());
            judge_.take(as_bytes(part));
        }
    }

    http::Response finish() override {
        if (!desk_.evidence_.is_newest(sender_, upload_)) {
            return too_many_requests("a newer upload for this claim has taken the place of this one");
        }
        auto outcome = std::move(judge_).finish().and_then([this](Verdict verdict) {
            return desk_.with_arbiter(
                [&](arbiter::Arbiter& arbiter, Instant now) { return arbiter.rule(now, question_, verdict); });
        });
        if (outcome) {
            desk_.evidence_.forgive(sender_);
        }
        return dispute_response(std::move(outcome));
    }

private:
    ArbiterDesk& desk_;
    arbiter::Question question_;
    arbiter::PieceJudge judge_;
    arbiter::Sender sender_;
    std::uint64_t upload_;
};

ArbiterDesk::ArbiterDesk(Stores& stores, ServerLimits const& limits, http::Route const& route_to_bank)
    : stores_(stores), claim_interval_(limits.claim_interval),
      first_release_claims_(limits.claim_burst * limits.claim_interval),
      evidence_(limits.wasted_evidence_bytes, limits.wasted_evidence_interval),
      follower_(stores.folder().has_bank() ? nullptr : std::make_unique<CommunityFollower>(stores, route_to_bank)),
      time_(stores, [this](arbiter::Arbiter& arbiter) {
          return follower_ ? follower_->check_up_to_date(arbiter) : Result<>();
      }) {
    time_.tick();
    ticks_ = repeat(std::chrono::seconds(1), [this] { time_.tick(); });
}

Digest ArbiterDesk::edition(arbiter::Arbiter& arbiter) {
    // Members carry its last date forward, and refuse each other's offers if they differ by minutes.
    constexpr Duration largest_drift = std::chrono::seconds(30);
    auto const offset =
        time_.now(arbiter).time_since_epoch() - std::chrono::duration_cast<Duration>(Uptime::now().time_since_epoch());
    if (std::chrono::abs(offset - edition_offset_) > largest_drift) {
        edition_offset_ = offset;
        edition_time_ = time_.now(arbiter);
    }
    return hash_of("quid arbiter edition", arbiter.feed_length(), edition_time_, time_.is_counting());
}

http::Response ArbiterDesk::read_claims(http::Request const& request) {
    auto const reply = with_arbiter([&](arbiter::Arbiter& arbiter, Instant now) {
        return arbiter.answer_reader(now, wall_clock(), as_bytes(request.body));
    });
    return reply ? binary_response(*reply) : not_understood(reply.error());
}

http::Response ArbiterDesk::settle_dispute(http::Request const& request) {
    auto const asked = decode<DisputeRequest>(as_bytes(request.body));
    if (!asked) {
        return not_understood(asked.error());
    }
    return with_arbiter([&](arbiter::Arbiter& arbiter, Instant now) {
        // Such a claim has no pass, so only its address can be limited.
        auto const* const opening = std::get_if<Signed<first_release::OpenClaim>>(&*asked);
        bool const is_rationed =
            opening != nullptr && !arbiter.knows(first_release::id_of(opening->value.agreement.value.contract));
        if (is_rationed && !first_release_claims_.allows(TimeRation::Clock::now(), request.subscriber)) {
            return too_many_requests("this address has opened too many claims");
        }
        auto outcome = arbiter.answer(now, *asked);
        if (opening != nullptr && !outcome && outcome.error().kind == ErrorKind::incompatible) {
            return http::plain_text(status_member_too_old, outcome.error().message);
        }
        if (is_rationed && outcome) {
            first_release_claims_.charge(TimeRation::Clock::now(), request.subscriber, claim_interval_);
        }
        return dispute_response(std::move(outcome));
    });
}

http::Preview ArbiterDesk::preview_dispute(http::Request const& request) {
    auto const read = read_evidence_start(as_bytes(request.body));
    if (!read) {
        return not_understood(read.error());
    }
    if (!*read) {
        return {};
    }
    auto const& start = **read;
    auto const skipped = start.encoded_size();
    if (stated_length(request) != skipped + start.length) {
        return http::plain_text(400, "the evidence is not as long as it says");
    }
    auto const hearing =
        with_arbiter([&](arbiter::Arbiter& arbiter, Instant now) { return arbiter.hear(now, start.header); });
    if (!hearing) {
        return dispute_response(tl::unexpected(hearing.error()));
    }
    if (auto const* const answer = std::get_if<DisputeAnswer>(&*hearing)) {
        return dispute_response(*answer);
    }
    auto const& question = std::get<arbiter::Question>(*hearing);
    if (!evidence_.allows(arbiter::Sender::of(question.header))) {
        return too_many_requests("too much evidence for this claim has come to nothing");
    }
    auto judge = arbiter::PieceJudge::begin(question, start.length);
    if (!judge) {
        return dispute_response(tl::unexpected(judge.error()));
    }
    judge->take(as_bytes(request.body).subspan(skipped));
    return std::make_unique<EvidenceReader>(*this, question, std::move(*judge));
}

} // namespace quid::services
