#include "quid/cashlib/exchange/ticket_office.hpp"

namespace quid {

void TicketOffice::supply(Instant now, Edition const& edition, std::uint64_t buyer_revocation_version) {
    if (edition_ != edition) {
        edition_ = edition;
        oldest_valid_ = next_number_;
        books_.clear();
    }
    buyer_revocation_version_ = buyer_revocation_version;
    advance(now);
}

std::optional<TicketBook> TicketOffice::take(std::uint32_t number) {
    auto entry = books_.extract(number);
    return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

void TicketOffice::step(Instant /*now*/) {
    if (!edition_ || books_.size() >= books_out) {
        return;
    }
    TicketBookId const id{session_, next_number_++};
    services_.jobs.run(
        Lane::store,
        [&funds = services_.funds, id, largest = edition_->largest_setup, known = buyer_revocation_version_] {
            return funds.issue_tickets(id, largest, known);
        },
        await_success("make tickets for a buyer", [this, id](Instant, Result<TicketBook> book) {
            if (!was_withdrawn(id.number)) {
                counterpart_->send(Tickets{id.number, oldest_valid_, *book});
                books_.emplace(id.number, std::move(*book));
            }
        }));
}

} // namespace quid
