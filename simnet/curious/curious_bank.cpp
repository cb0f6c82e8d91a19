#include "quid/simnet/curious/curious_bank.hpp"

#include "quid/simnet/curious/first_release.hpp"

namespace quid::sim {
namespace {

std::size_t topic_of(bank::Request const& request) {
    std::size_t detail = 0;
    if (auto const* const named = std::get_if<Signed<bank::MemberRequest>>(&request)) {
        detail = named->value.order.index();
    } else if (auto const* const feed = std::get_if<community::FeedRequest>(&request)) {
        detail = static_cast<std::size_t>(feed->name);
    }
    return detail * std::variant_size_v<bank::Request> + request.index();
}

} // namespace

CuriousBank::CuriousBank(World const& world, ecash::KeyId const& first_key) : world_(world), first_key_(first_key) {
    for (auto const& peer : world.cast.peers) {
        record_.seen.members.push_back({peer.arrived});
    }
    for (auto const& publishers : world.cast.publishers) {
        std::ranges::for_each(publishers, [&](std::size_t id) { record_.seen.members[id].publishes = true; });
    }
}

CoinKind CuriousBank::kind_of(ecash::PurseShape const& shape) const {
    return {shape.key == first_key_, count(shape.denomination), shape.size};
}

void CuriousBank::see(std::size_t member, bank::Request const& request, ByteView reply) {
    if (auto const* const named = std::get_if<Signed<bank::MemberRequest>>(&request)) {
        auto const answer = or_throw(decode<bank::Reply>(reply));
        auto const* const slip = std::get_if<Signed<bank::Slip>>(&answer);
        if (slip != nullptr && see_money(member, named->value.order, slip->value.outcome)) {
            return;
        }
    }
    record_.seen.requests.push_back({world_.clock.elapsed(), member, topic_of(request)});
}

bool CuriousBank::see_money(std::size_t member, bank::MemberRequest::Order const& order, bank::Outcome const& outcome) {
    auto const now = world_.clock.elapsed();
    if (auto const* const withdrawal = std::get_if<bank::Withdrawal>(&order)) {
        record_.seen.withdrawals.push_back({now, member, kind_of(withdrawal->shape)});
    }
    for (std::size_t place = 0; place < outcome.receipts.size(); ++place) {
        if (outcome.receipts[place].verdict != bank::Verdict::accepted) {
            continue;
        }
        if (auto const* const deposit = std::get_if<bank::Deposit>(&order)) {
            see_deposit(member, deposit->payments[place].coin.coin.terms);
        } else {
            auto const& terms = std::get<bank::Return>(order).coins[place].terms;
            record_.seen.returns.push_back({now, member, kind_of(terms.shape), std::nullopt});
        }
    }
    return outcome.purse || !outcome.receipts.empty();
}

void CuriousBank::see_deposit(std::size_t seller, ecash::CoinTerms const& terms) {
    // A seller that has crashed may bring a coin again.
    if (auto const entry = lot_of_.extract(terms.session)) {
        auto& lot = lots_[entry.mapped()];
        lot.deposited = world_.clock.elapsed();
        lot.seller = seller;
        lot.credits += count(terms.shape.denomination);
        record_.seen.deposits.push_back({lot.deposited, seller, kind_of(terms.shape), terms.index});
        record_.payers.push_back(lot.payer);
    }
}

void CuriousBank::confide(std::size_t payer, ecash::Setup const& setup) {
    for (auto const& offered : setup.coins) {
        lot_of_.insert_or_assign(offered.coin.terms.session, lots_.size());
    }
    lots_.push_back({.ordered = world_.clock.elapsed(), .payer = payer});
}

Curiosity CuriousBank::guess(Dice dice) const {
    auto paid = lots_;
    std::erase_if(paid, [](PaidLot const& lot) { return lot.credits == 0; });
    std::vector<std::int64_t> grants(world_.peers.size());
    std::ranges::transform(world_.peers, grants.begin(), [](Peer const& peer) { return count(peer.plan.credit); });
    return {trace(record_), trace(replay_first_release(record_.seen, grants, paid, dice))};
}

} // namespace quid::sim
