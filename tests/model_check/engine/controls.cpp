#include "quid/tests/model_check/engine/controls.hpp"

#include "quid/tests/model_check/engine/bank_errand.hpp"
#include "quid/tests/model_check/engine/run.hpp"

namespace quid::test::model {
namespace {

void change_bank(Run& run, char const* sql) {
    run.world.stores.execute(run.world.bazaar.economy.bank_file, sql);
}

constexpr Control all_controls[]{
    {"the bank credits each deposit twice", "buy", Invariant::conservation,
     [](Run& run) {
         change_bank(run, "CREATE TRIGGER twice AFTER UPDATE OF balance ON accounts"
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
    {"the bank forgets who took a gift", "gift-rivals", Invariant::gift_once,
     [](Run& run) {
         change_bank(run, "CREATE TRIGGER forget AFTER INSERT ON gift_claims BEGIN DELETE FROM gift_claims; END");
     }},
    {"the bank refuses a claim that is repeated", "gift-machines", Invariant::progress,
     [](Run& run) {
         change_bank(run, "CREATE TRIGGER forget AFTER INSERT ON gift_claims"
                          " BEGIN UPDATE gift_claims SET token = zeroblob(length(token)); END");
     }},
    {"the gift pool loses a credit", "gift-taken-back", Invariant::conservation,
     [](Run& run) {
         change_bank(run, "CREATE TRIGGER skim AFTER INSERT ON gifts"
                          " BEGIN UPDATE accounts SET balance = balance - 1 WHERE is_pool = 1; END");
     }},
    {"a machine keeps the coins that the other lacks", "machines", Invariant::progress,
     [](Run& run) {
         run.world.buyer.wallet.intercept = [&world = run.world](ByteView request) -> Result<Bytes> {
             return errand_in(request) == "return" ? fail_for_now("not sent") : Result<Bytes>(world.ask_bank(request));
         };
     }},
    {"the bank overstates a removed machine's withdrawals", "machines-removal", Invariant::no_blame,
     [](Run& run) {
         change_bank(run, "CREATE TRIGGER pad AFTER UPDATE OF state ON machines WHEN new.state != old.state"
                          " BEGIN UPDATE machines SET withdrawn = withdrawn + 1"
                          " WHERE account = new.account AND number = new.number; END");
     }},
};

} // namespace

std::span<Control const> controls() {
    return all_controls;
}

} // namespace quid::test::model
