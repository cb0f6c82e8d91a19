// A real arbiter on a real store, with a clock to set. Only the coins are modelled.
#pragma once

#include "quid/cashlib/arbiter/arbiter.hpp"
#include "quid/cashlib/arbiter/store.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/disputed_trade.hpp"
#include "quid/tests/support/temp_folder.hpp"

#include <atomic>

namespace quid::test {

struct ModelSetup {
    SetupFacts facts;
    bool sound = true;

    static auto fields(auto& self) { return std::tie(self.facts, self.sound); }
};

/// A release is the setup's id, so that a test can tell whose coins were awarded.
class ModelKeeper final : public EscrowKeeper {
public:
    Result<SetupFacts> check_escrows(EncodedSetup const& encoded) override {
        ++checks;
        QUID_TRY(setup, decode<ModelSetup>(encoded));
        if (!setup.sound) {
            return fail("an escrow's proof is wrong");
        }
        setup.facts.id = id_of(encoded);
        return setup.facts;
    }
    Result<Releases> release(EncodedSetup const& encoded) override { return Releases{to_bytes(id_of(encoded))}; }

    std::atomic<int> checks = 0;
};

class Court {
public:
    static constexpr DisputeWindows windows{std::chrono::minutes(60), std::chrono::minutes(40)};
    static constexpr Instant start{std::chrono::days(20'000)};
    static constexpr Instant deadline = start + windows.claim;
    static constexpr Instant complaints_end = deadline + windows.complaint;
    static constexpr Instant second_window_end = complaints_end + windows.complaint;
    static constexpr Duration tick{1};

    /// With `forgetful`, the arbiter is started anew before every request.
    explicit Court(bool forgetful = false, std::size_t half_made_limit = arbiter::max_half_made_claims);

    void restart();
    [[nodiscard]] OwnSetup setup(DisputeWindows chosen = windows, bool sound = true) const;
    [[nodiscard]] DisputedTrade buy(EncryptedLot goods = EncryptedLot()) const;
    [[nodiscard]] DisputedTrade barter(EncryptedLot return_goods = EncryptedLot()) const;

    Result<DisputeAnswer> ask(DisputeRequest const& request);
    std::vector<std::uint32_t> missing_after(DisputeRequest const& request);
    void claim(DisputedTrade const& trade);
    /// A purchase with one spoiled piece that the draw misses, claimed. Its position is `spoiled`.
    DisputedTrade claim_spoiled();
    static constexpr std::uint32_t spoiled = 17;

    /// Reads on in the feed as a wallet does, and returns all the states that it has listed for the trade.
    std::vector<ClaimState> states(DisputedTrade const& trade);
    void require_key(DisputeRequest const& request, StreamKey const& key);
    void require_award(DisputeRequest const& request, DisputedTrade const& trade);
    void require_final(DisputeRequest const& request, std::string_view reason);
    void require_not_yet(DisputeRequest const& request, std::string_view reason);

    Instant now = start;
    Instant feed_date;
    TempFolder folder;
    community::ArbiterSecrets secrets{{}, random_value<AgreementSecret>(), random_value<SigningKey>()};
    std::shared_ptr<ModelKeeper> keeper = std::make_shared<ModelKeeper>();
    std::unique_ptr<arbiter::Arbiter> arbiter;

private:
    bool forgetful_;
    std::size_t half_made_limit_;
    community::FeedPosition read_;
    std::map<ContractId, std::vector<ClaimState>> listed_;
};

} // namespace quid::test
