#include "quid/tests/model_check/engine/controls.hpp"

#include "quid/tests/model_check/engine/run.hpp"

namespace quid::test::model {
namespace {

constexpr Control all_controls[]{
    {"the bank credits each deposit twice", "buy", Invariant::conservation,
     [](Run& run) {
         run.world.stores.execute(run.world.bazaar.economy.bank_file,
                                  "CREATE TRIGGER twice AFTER UPDATE OF balance ON accounts"
                                  " WHEN new.balance > old.balance BEGIN UPDATE accounts"
                                  " SET balance = 2 * new.balance - old.balance WHERE number = new.number; END");
     }},
    {"the seller sends before it stores", "buy-unpaid", Invariant::fairness,
     [](Run& run) { run.world.seller.journal_lags = true; }},
    {"the arbiter's clock runs while it is down", "buy-unpaid", Invariant::fairness,
     [](Run& run) { run.world.bazaar.arbiter_clock_stops = false; }},
    {"a buyer that is too slow to resolve buys again", "buy-no-key", Invariant::paid_once,
     [](Run& run) {
         run.world.buyer.filter_requests = [&world = run.world](DisputeRequest const&) {
             return world.buyer.is_complete();
         };
     }},
    {"a buyer can only wait for its key", "buy-no-key", Invariant::progress,
     [](Run& run) {
         run.world.buyer.filter_requests = [](DisputeRequest const& request) {
             return !std::holds_alternative<Signed<Resolve>>(request);
         };
         auto terms = run.world.buyer.terms;
         terms.budget = Credits{2};
         run.world.buyer.set_terms(terms);
     }},
    {"the date of the arbiter's feed stands still", "buy-bad-buyer", Invariant::holds_end,
     [](Run& run) {
         auto& bazaar = run.world.bazaar;
         bazaar.economy.arbiter_feed = [page = encode(bazaar.arbiter->feed(bazaar.now(), 0))](ByteView) {
             return Result<Bytes>(page);
         };
     }},
    {"a sender does not hash what it sends", "buy", Invariant::no_blame,
     [](Run& run) { run.mishaps.senders_hash = false; }},
    {"escrows open without a contract", "buy", Invariant::no_blame,
     [](Run& run) { run.world.double_spend(run.world.buyer); }},
    {"a claim is made again and again", "buy-unpaid", Invariant::bounded_work,
     [](Run& run) { run.world.bazaar.loses_arbiter_reply = [] { return true; }; }},
    {"a journal has a bug", "buy", Invariant::no_error,
     [](Run& run) { run.world.seller.on_store = [] { throw std::logic_error("a bug"); }; }},
};

} // namespace

std::span<Control const> controls() {
    return all_controls;
}

} // namespace quid::test::model
