#include "quid/simnet/strategies/strategy.hpp"

namespace quid::sim {
namespace {

/// Uploads nothing, and connects widely to be in reach of more optimistic unchokes.
class FreeRider final : public Strategy {
    std::size_t connections(std::size_t usual) const override { return 10 * usual; }
    bool uploads() const override { return false; }
    void adjust(p2p::TorrentTerms& terms) const override { terms.barters = false; }
};

class Colluder final : public Strategy {
    std::size_t connections(std::size_t usual) const override { return 10 * usual; }
    bool colludes() const override { return true; }
    void adjust(p2p::TorrentTerms& terms) const override { terms.barters = false; }
};

/// Gives each neighbour the least that keeps it uploading, and serves the best bargains first.
class Tyrant final : public Strategy {
    struct Guess {
        /// Bytes a second: what the neighbour wants of us, and what it gives for that.
        double asks = 0;
        double gives = 0;
    };

    std::size_t connections(std::size_t usual) const override { return 2 * usual; }
    bool lends_idle_slots() const override { return false; }

    void choke(ChokeRound& round) override {
        if (!round.is_downloading) {
            return Strategy::choke(round);
        }
        std::erase_if(round.neighbours, [](Neighbour const* neighbour) { return !neighbour->is_interesting; });
        for (auto const* const neighbour : round.neighbours) {
            learn(round, *neighbour);
        }
        std::ranges::sort(round.neighbours, std::greater(), [&](Neighbour const* neighbour) {
            return std::pair(guesses_[neighbour->peer].gives / guesses_[neighbour->peer].asks, neighbour->luck);
        });
        auto left = round.capacity;
        for (auto* const neighbour : round.neighbours) {
            if (auto const asks = guesses_[neighbour->peer].asks; asks <= left) {
                neighbour->slot = Slot{asks / round.capacity * static_cast<double>(round.slots), asks};
                left -= asks;
            }
        }
    }

    void learn(ChokeRound const& round, Neighbour const& neighbour) {
        auto const usual = round.capacity / static_cast<double>(2 * round.slots);
        auto& guess = guesses_.try_emplace(neighbour.peer, Guess{usual, usual}).first->second;
        guess.gives = neighbour.rate > 0 ? neighbour.rate : guess.gives;
        if (neighbour.last_served == round.number - 1) {
            guess.asks = std::clamp(guess.asks * (neighbour.unchokes_us ? 0.9 : 1.2), usual / 16, round.capacity);
        }
    }

    std::map<std::size_t, Guess> guesses_;
};

/// Sells all that it has for ever. It buys a few pieces of a torrent to have something to swap, and barters the rest.
class Hoarder final : public Strategy {
    bool always_seeds() const override { return true; }
    void adjust(p2p::TorrentTerms& terms) const override { terms.budget = Credits{4}; }
};

/// Gives no peer the key of a lot, as seller or in barter. It still claims its pay from the arbiter.
class KeyWithholder final : public Strategy {
    bool sends(Message const& message) override {
        auto const* const payment = std::get_if<Payment>(&message);
        return !std::holds_alternative<Reveal>(message) &&
               (payment == nullptr || !std::holds_alternative<StreamKey>(payment->value));
    }
};

class GarbageSender final : public Strategy {
    bool sends_garbage() const override { return true; }
};

/// Has nothing, and undercuts everybody. It sends garbage, and is gone as soon as the buyer has signed for it.
class HitAndRun final : public Strategy {
    bool poses_as_seed() const override { return true; }
    bool sends_garbage() const override { return true; }
    void adjust(p2p::TorrentTerms& terms) const override { terms.price = Price{1}; }
    bool hangs_up_on(Message const& message) override { return std::holds_alternative<Commitment>(message); }
};

/// Has sellers encrypt, send and offer lots, and leaves every offer open.
class NonSigner final : public Strategy {
    bool heeds(Message const& message) override { return !std::holds_alternative<Offer>(message); }
};

/// Takes the key of a lot that it bought, and pays neither the seller nor through the arbiter.
class NonEndorser final : public Strategy {
    bool sends(Message const& message) override {
        auto const* const payment = std::get_if<Payment>(&message);
        return payment == nullptr || !std::holds_alternative<Endorsements>(payment->value);
    }
    bool asks_arbiter(DisputeRequest const& request) override {
        auto const* const resolve = std::get_if<Signed<Resolve>>(&request);
        return resolve == nullptr || resolve->value.papers.offer.value.terms.kind() == TradeKind::barter;
    }
};

class DoubleSpender final : public Strategy {
    bool reuses_coins() const override { return true; }
    void adjust(p2p::TorrentTerms& terms) const override { terms.barters = false; }
};

struct NamedStrategy {
    std::string_view name;
    std::unique_ptr<Strategy> (*make)();
};

template <class Kind>
constexpr NamedStrategy named(std::string_view name) {
    return {name, []() -> std::unique_ptr<Strategy> { return std::make_unique<Kind>(); }};
}

constexpr std::array all_strategies{
    named<Strategy>("honest"),
    named<FreeRider>("free-rider"),
    named<Colluder>("colludes"),
    named<Tyrant>("tyrant"),
    named<Hoarder>("hoarder"),
    named<KeyWithholder>("withholds-keys"),
    named<GarbageSender>("sends-garbage"),
    named<HitAndRun>("hit-and-run"),
    named<NonSigner>("never-signs"),
    named<NonEndorser>("never-endorses"),
    named<DoubleSpender>("double-spends"),
};

} // namespace

void Strategy::choke(ChokeRound& round) {
    round.regime == Regime::proportional_share ? choke_proportionally(round) : choke_tit_for_tat(round);
}

std::vector<std::string_view> strategy_names() {
    std::vector<std::string_view> names(all_strategies.size());
    std::ranges::transform(all_strategies, names.begin(), &NamedStrategy::name);
    return names;
}

std::unique_ptr<Strategy> make_strategy(std::string_view name) {
    return std::ranges::find(all_strategies, name, &NamedStrategy::name)->make();
}

} // namespace quid::sim
