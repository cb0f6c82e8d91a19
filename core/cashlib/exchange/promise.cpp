#include "quid/cashlib/exchange/promise.hpp"

namespace quid {

Promise::Promise(Services const& services, std::shared_ptr<Counterpart> counterpart, SessionId const& session,
                 Tickets tickets, Credits amount, Memo memo, ChangeWish const& change)
    : Exchange(services, memo.torrent, std::move(counterpart)), session_(session), tickets_(std::move(tickets)),
      amount_(amount), memo_(std::move(memo)), change_(change) {}

void Promise::close(Instant now) {
    closing_ = true;
    advance(now);
}

void Promise::step(Instant now) {
    if (!setup_) {
        closing_ ? end() : make(now);
    } else if (closing_) {
        auto close_in_wallet = [&funds = services_.funds, date = services_.clocks.calendar(now),
                                id = setup_->facts.id] {
            funds.close_setup(date, id);
            return Result<>();
        };
        services_.jobs.run(Lane::store, close_in_wallet,
                           await_success("release unused coins", [this](Instant, Result<> const&) { end(); }));
    }
}

void Promise::make(Instant now) {
    using Made = Result<tl::expected<OwnSetup, Shortage>>;
    services_.jobs.run(
        Lane::proofs,
        [&funds = services_.funds, date = services_.clocks.calendar(now), session = session_, book = tickets_.book,
         amount = amount_, memo = memo_,
         change = change_] { return Made(funds.make_setup(date, session, book, amount, memo, change)); },
        await([this](Instant then, Made made) {
            if (made && *made) {
                setup_ = std::make_shared<OwnSetup const>(std::move(**made));
                return;
            }
            if (made) {
                shortage_ = made->error();
            } else {
                tell_of_error(then, "take coins from the wallet", made.error());
            }
            end();
        }));
}

} // namespace quid
