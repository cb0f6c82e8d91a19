#include "quid/tests/model_check/engine/referee.hpp"

#include "quid/base/text.hpp"

#include <numeric>

namespace quid::test::model {
namespace {

/// Less than the shortest window, which is the offer's.
constexpr Duration progress_bound = std::chrono::minutes(2);
/// After the last window, for reading the feeds at the longest steps of time.
constexpr Duration time_to_notice = std::chrono::minutes(30);
/// With the default windows.
constexpr Duration hold_after_removal = std::chrono::minutes(202);

/// Of the failures that the run causes, only a damaged piece is more than a passing one.
bool is_own_error(p2p::TradeEvent const& event) {
    bool const is_failure = event.text.starts_with("An error in Quid") || event.text.starts_with("Quid could not");
    return event.is_warning && is_failure && event.text.find("damaged on the disk") == std::string::npos;
}

} // namespace

Referee::Referee(World& world) : world_(world), attacker_(world.attacker.pseudonym()) {}

void Referee::saw_record(Trader& member, ExchangeRecord const& record) {
    ++work_[&member].stores;
    if (auto const* const purchase = std::get_if<PurchaseRecord>(&record)) {
        auto* const deal = world_.find(purchase->id());
        demand(deal != nullptr, Invariant::fairness, "the {} signed an offer that nobody stored", member.name);
        deal->buyer = &member;
        deal->purchase = *purchase;
    } else if (auto const& sale = std::get<SaleRecord>(record); world_.find(sale.id()) == nullptr) {
        world_.deals.push_back({&member, sale});
    }
}

void Referee::saw_message(Message const& message) {
    if (auto const* const reveal = std::get_if<Reveal>(&message)) {
        world_.find(reveal->contract)->seller_sent_key = true;
    } else if (auto const* const payment = std::get_if<Payment>(&message)) {
        world_.find(payment->contract)->return_key_is_out |= std::holds_alternative<StreamKey>(payment->value);
    }
}

void Referee::saw_delivery(Trader const& member, ReceivedLot const& lot) {
    auto const summary = lot.manifest.summary();
    for (auto& deal : world_.deals) {
        deal.goods_delivered |= deal.buyer == &member && deal.terms().goods == summary;
        deal.return_delivered |= deal.seller == &member && deal.terms().return_goods == summary;
    }
}

void Referee::saw_job(Trader const& member, Lane lane) {
    auto& work = work_[&member];
    work.proofs += lane == Lane::proofs ? 1 : 0;
    work.requests += (lane == Lane::arbiter || lane == Lane::evidence) && !world_.bazaar.economy.arbiter_down ? 1 : 0;
}

void Referee::check() {
    ++pauses_;
    for (auto const* const member : world_.honest) {
        check_blame(*member);
        check_work(*member);
        for (auto const& event : member->news) {
            demand(!is_own_error(event), Invariant::no_error, "the {} told its user: {}", member->name, event.text);
        }
        if (world_.story.has_subplot()) {
            auto const problem = member->wallet->status().bank_problem;
            demand(!problem.starts_with("the wallet has met an error"), Invariant::no_error, "the {} told its user: {}",
                   member->name, problem);
        }
    }
    // Without collateral a member gets one piece at a time, and an offer that it has not signed counts until that ends.
    bool const is_capped = world_.credit == 0 && std::ranges::any_of(world_.deals, [&](Deal const& deal) {
                               return deal.seller != &world_.attacker && deal.buyer != &world_.attacker &&
                                      !deal.seller_sent_key && !deal.arbiter_gave_key;
                           });
    auto const bound = progress_bound + (is_capped ? resolve_window(world_.bazaar.windows()) : Duration());
    demand(world_.now() < world_.hindered_until + bound || !is_progress_owed(), Invariant::progress,
           "{} has stood for {}", is_subplot_open() ? "a user's command" : "a download from an honest source",
           format_duration(bound));
}

bool Referee::is_progress_owed() const {
    auto const* const source = world_.honest[1];
    auto const lacks = [&](Trader const* member) {
        bool const member_lacks = !source->pieces.is_subset_of(member->pieces);
        bool const source_lacks = !member->pieces.is_subset_of(source->pieces);
        return member != world_.removed &&
               (world_.credit > 0 ? member_lacks || source_lacks : member_lacks && source_lacks);
    };
    return (world_.story.trade != Trade::none && std::ranges::any_of(world_.honest, lacks)) || is_subplot_open();
}

bank::AccountSummary Referee::account_of(Trader const& member) const {
    auto const accounts = world_.bazaar.economy.bank->accounts();
    return *std::ranges::find(accounts, bank::AccountNumber{member.wallet->status().number},
                              &bank::AccountSummary::number);
}

void Referee::check_blame(Trader const& member) const {
    for (auto const& [banned, reason] : member.bans) {
        demand(banned == attacker_, Invariant::no_blame, "the {} banned an honest member: {}", member.name, reason);
    }
}

void Referee::check_work(Trader const& member) {
    auto const& [stores, proofs, requests] = work_[&member];
    auto const contracts = std::ranges::count_if(
        world_.deals, [&](Deal const& deal) { return deal.buyer == &member || deal.seller == &member; });
    auto const connections =
        std::ranges::count_if(world_.bazaar.pipes, [&](Pipe const& pipe) { return &pipe.from == &member; });
    demand(contracts <= 8 && connections <= 16, Invariant::bounded_work,
           "the {} made {} contracts and {} connections for two pieces", member.name, contracts, connections);
    // A machine that has to wait for coins asks its wallet again and again, which takes no proof.
    auto const tries = world_.story.has_subplot() ? pauses_ : 0;
    demand(stores <= 4 * contracts && requests <= 16 * contracts && proofs <= 32 * connections + tries,
           Invariant::bounded_work,
           "the {} made {} stores and {} requests for {} contracts, and {} proofs for {} connections", member.name,
           stores, requests, contracts, proofs, connections);
}

std::string_view Referee::hold_of(Trader& member) const {
    auto standing = member.wallet->standing();
    if (&member == world_.removed) {
        // The first machine has returned these coins.
        standing.promised.clear();
    } else if (world_.removed != nullptr && standing.account_held_until) {
        return "credit that is on hold";
    }
    if (!standing.promised.empty() || !standing.undeposited.empty()) {
        return standing.promised.empty() ? "coins that are not deposited" : "promised coins";
    }
    if (!member.store().records().empty()) {
        return "a contract";
    }
    return member.spools.empty() ? "" : "ciphertext";
}

bool Referee::is_over() {
    if (!world_.agenda.empty() || is_progress_owed()) {
        return false;
    }
    auto const& bazaar = world_.bazaar;
    auto end = world_.hindered_until + (world_.removed != nullptr ? hold_after_removal : Duration());
    for (auto const& deal : world_.deals) {
        end = std::max(end,
                       Deadlines(deal.terms(), bazaar.windows()).wrong_return + (bazaar.now() - bazaar.arbiter_time()));
    }
    bool const is_late = world_.now() >= end + time_to_notice;
    for (auto* const member : world_.honest) {
        if (auto const hold = hold_of(*member); !hold.empty()) {
            demand(!is_late, Invariant::holds_end, "after every window the {} still holds {}", member->name, hold);
            return false;
        }
    }
    return is_late || world_.attacker_shuns_arbiter || hold_of(world_.attacker).empty();
}

void Referee::check_at_rest() {
    for (auto& member : world_.bazaar.traders) {
        member.wallet.settle();
    }
    for (auto* const member : world_.honest) {
        member->wallet.settle();
        if (world_.story.has_subplot()) {
            check_trust(*member);
        }
        auto const account = account_of(*member);
        demand(!account.revoked && !account.frozen && account.debt == Credits{}, Invariant::no_blame,
               "the bank has revoked or charged the {}", member->name);
    }
    if (world_.story.has_gift()) {
        check_gift();
    }
    for (auto const* const owner : world_.owners()) {
        check_fairness(*owner);
    }
    for (auto const* const member : world_.honest) {
        check_paid_once(*member);
    }
    check_money();
    auto const signed_deals =
        std::ranges::count_if(world_.deals, [](Deal const& deal) { return deal.buyer != nullptr; });
    auto const entries = std::ssize(world_.bazaar.arbiter->feed(world_.bazaar.arbiter_time(), 0).entries);
    demand(world_.bazaar.arbiter->claims() <= signed_deals && entries <= 2 * signed_deals, Invariant::bounded_work,
           "the arbiter's feed has {} entries for {} contracts", entries, signed_deals);
}

bool Referee::missed(Trader const* member, Instant end) const {
    return std::ranges::any_of(world_.absences, [&](World::Absence const& absence) {
        return absence.member == member && absence.from < end && absence.until > end - std::chrono::seconds(1);
    });
}

bool Referee::is_seller_excused(Deal const& deal) const {
    Deadlines const ends(deal.terms(), world_.bazaar.windows());
    if (!deal.arbiter_gave_key && missed(deal.seller, ends.claim)) {
        return true;
    }
    return deal.terms().kind() == TradeKind::barter &&
           (missed(deal.seller, ends.complaint) || missed(deal.seller, ends.wrong_return));
}

void Referee::check_money() {
    auto& bank = *world_.bazaar.economy.bank;
    auto const audit = bank.audit();
    demand(audit.is_balanced(), Invariant::conservation, "the bank granted {}, and owes {} and {} in coins",
           audit.granted, audit.balances, audit.outstanding);
    std::int64_t in_wallets = 0;
    for (auto* const member : world_.honest) {
        auto const balance = member->wallet->balance();
        auto const history = member->wallet->history();
        auto const changes = std::transform_reduce(history.begin(), history.end(), Credits{}, std::plus(),
                                                   [](auto const& line) { return line.change; });
        demand((member == world_.removed || balance.account == account_of(*member).balance) && changes == balance.total,
               Invariant::conservation, "the books of the {} differ from the bank's, or from its history",
               member->name);
    }
    for (auto const* const owner : world_.owners()) {
        in_wallets += world_.worth_of(*owner);
    }
    in_wallets += world_.wallet_was_bypassed ? 0 : world_.attacker.total();
    // Coins that a seller was paid or awarded, and never took, are in nobody's wallet.
    std::int64_t untaken = 0;
    for (auto const& deal : world_.deals) {
        bool const may_leave_them = deal.seller == &world_.attacker || is_seller_excused(deal);
        untaken += may_leave_them ? count(deal.sale.setup.facts.value) : 0;
    }
    auto const lacking = count(audit.granted) - in_wallets;
    demand(lacking >= 0 && (lacking <= untaken || world_.wallet_was_bypassed), Invariant::conservation,
           "the wallets hold {} of the {} that were granted", in_wallets, audit.granted);
}

void Referee::check_fairness(Trader const& member) const {
    auto const machines = world_.machines_of(member);
    auto due = world_.credit + count(gifts_of(member));
    int pieces_given_away = 0;
    for (auto const& deal : world_.deals) {
        auto const price = count(deal.terms().price);
        bool const is_barter = deal.terms().kind() == TradeKind::barter;
        if (deal.seller == &member && (deal.seller_sent_key || deal.arbiter_gave_key) && !deal.return_delivered &&
            !is_seller_excused(deal)) {
            due += price;
            if (is_barter && price == 0) {
                demand(deal.buyer == &world_.attacker && ++pieces_given_away == 1, Invariant::fairness,
                       "the {} swapped a piece for nothing", member.name);
            }
        } else if (std::ranges::count(machines, deal.buyer) > 0) {
            bool const is_excused = deal.seller == &world_.attacker &&
                                    missed(&member, Deadlines(deal.terms(), world_.bazaar.windows()).complaint);
            due -= !is_barter && (deal.goods_delivered || is_excused) ? price : 0;
            demand(!deal.return_key_is_out || deal.goods_delivered, Invariant::fairness,
                   "the {} gave its key in a barter, and got nothing", member.name);
        }
    }
    // What a double spender's account could not cover, it owes.
    auto const debt = count(world_.attacker.wallet->status().debt);
    demand(world_.worth_of(member) + debt >= due, Invariant::fairness, "the {} is due {} credits, and has {}",
           member.name, due, world_.worth_of(member));
}

void Referee::check_paid_once(Trader const& member) const {
    std::set<PieceIndex> bought;
    for (auto const& deal : world_.deals) {
        if (deal.buyer != &member || !deal.goods_delivered || deal.terms().kind() != TradeKind::buy ||
            world_.arbiter_was_down_long || missed(&member, Deadlines(deal.terms(), world_.bazaar.windows()).offer)) {
            continue;
        }
        for (auto const piece : deal.sale.goods.indices()) {
            demand(bought.insert(piece).second, Invariant::paid_once, "the {} bought piece {} twice", member.name,
                   position(piece));
        }
    }
}

} // namespace quid::test::model
