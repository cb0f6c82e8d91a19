#pragma once

#include "quid/daemon/http/message.hpp"
#include "quid/daemon/services/admission_messages.hpp"
#include "quid/daemon/services/offer_keeper.hpp"

#include <condition_variable>

namespace quid::services {

/// Answers holders of certificates. Their proofs wait without a worker, and are checked one at a time by one process
/// with the lowest priority. So a flood of them takes bounded memory, and only processor time that nobody else wants.
class AdmissionDesk {
public:
    static constexpr std::size_t most_waiting = 32;
    static constexpr std::size_t most_waiting_per_address = 4;

    explicit AdmissionDesk(Stores& stores);

    [[nodiscard]] http::Response answer(http::Request const& request);

private:
    struct Waiting {
        ProvedWish asked;
        std::string subscriber;
        /// It is gone if the holder has hung up.
        std::weak_ptr<http::Bell> bell;
    };

    [[nodiscard]] AdmissionReply serve(OfferRequest const& request);
    [[nodiscard]] AdmissionReply serve(BlindJoin const& request);
    [[nodiscard]] http::Response enqueue(ProvedWish asked, std::string const& subscriber);
    [[nodiscard]] AdmissionReply open_account(bank::AdmissionToken const& token, admission::Terms const& terms,
                                              AccountKeys const& keys);

    // These run on the desk's thread.
    void check_proofs(std::stop_token const& stop);
    [[nodiscard]] std::optional<Waiting> next_waiting(std::stop_token const& stop);
    [[nodiscard]] AdmissionReply judge(ProvedWish const& asked, std::stop_token const& stop);

    Stores& stores_;
    OfferKeeper offers_;

    std::mutex mutex_;
    std::condition_variable_any has_come_;
    std::vector<Waiting> waiting_;
    /// So many at the front have been put in order.
    std::size_t in_turn_ = 0;

    std::optional<cert::Verifier> verifier_;
    Digest verifiers_offer_;
    cert::Variant last_variant_;
    std::jthread thread_;
};

} // namespace quid::services
