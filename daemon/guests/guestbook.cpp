#include "quid/daemon/guests/guestbook.hpp"

#include "quid/cashlib/community/pass.hpp"

namespace quid::guests {
namespace {

GuestId guest_id(Envelope const& envelope) {
    return hash_of<GuestId>("quid guest", envelope.scope, envelope.token);
}

} // namespace

tl::expected<Admitted, Bytes> Guestbook::admit(Instant now, ByteView envelope) {
    auto const refuse = [](tl::unexpected<Error> error) { return tl::unexpected(reply_with(std::move(error))); };
    auto opened = decode<Envelope>(envelope);
    if (!opened && opened.error().kind == ErrorKind::incompatible) {
        return refuse(fail_for_now("the server runs an older version of Quid: ask its operator to upgrade"));
    }
    if (!opened || !scopes_.contains(opened->scope)) {
        return refuse(fail("the server cannot read the request"));
    }
    auto const guest = guest_id(*opened);
    auto member = find(now, guest);
    if (!member && !opened->pass) {
        return tl::unexpected(encode(Reply(PassWanted{})));
    }
    if (!member) {
        if (auto const checked = check(now, *opened); !checked) {
            return refuse(tl::unexpected(checked.error()));
        }
        member = opened->pass->pseudonym;
        enter(now, guest, {*member, opened->pass->day});
    }
    return Admitted{opened->scope, *member, guest, std::move(opened->request)};
}

std::string Guestbook::party_of(Instant now, ByteView envelope) {
    auto const opened = decode<Envelope>(envelope);
    if (auto const member = opened ? find(now, guest_id(*opened)) : std::nullopt) {
        return "guest " + to_hex(*member);
    }
    // Anyone can make up a pseudonym, so all who have yet to prove theirs share one turn.
    return opened && opened->pass ? "new guests" : "";
}

std::optional<Pseudonym> Guestbook::find(Instant now, GuestId const& guest) {
    std::scoped_lock const lock(mutex_);
    auto const found = guests_.find(guest);
    return found != guests_.end() && community::is_current(found->second.day, now) ? std::optional(found->second.member)
                                                                                   : std::nullopt;
}

Result<> Guestbook::check(Instant now, Envelope const& envelope) {
    auto const& pass = envelope.pass.value();
    if (!community::is_current(pass.day, now)) {
        return fail_for_now("the pass is for another day: this machine's clock or the server's is wrong");
    }
    auto const charter = newest_charter();
    if (!charter) {
        return fail_for_now("the server does not know its community yet");
    }
    if (charter->current().key(pass.key) == nullptr) {
        return fail_for_now("the pass is under a bank key that is retired, or that the server does not know");
    }
    return community::check_pass(scheme_, *charter, pass, envelope.scope, pass_context(server_, envelope.token));
}

std::shared_ptr<community::Charter const> Guestbook::newest_charter() {
    std::scoped_lock const lock(charter_mutex_);
    for (auto later = parameters_(charter_ ? charter_->version() : 0); !later.empty();
         later = parameters_(charter_->version())) {
        auto longer = charter_ ? *charter_ : community::Charter(later.front().value.id());
        for (auto const& version : later) {
            or_throw(longer.add(version));
        }
        charter_ = std::make_shared<community::Charter const>(std::move(longer));
    }
    return charter_;
}

void Guestbook::enter(Instant now, GuestId const& guest, Entry const& entry) {
    std::scoped_lock const lock(mutex_);
    if (auto const today = community::day_at(now); std::exchange(swept_on_, today) != today) {
        std::erase_if(guests_, [&](auto const& known) { return !community::is_current(known.second.day, now); });
        for (auto& [member, guests] : guests_of_) {
            std::erase_if(guests, [&](GuestId const& known) { return !guests_.contains(known); });
        }
        std::erase_if(guests_of_, [](auto const& member) { return member.second.empty(); });
    }
    auto& own = guests_of_[entry.member];
    std::erase(own, guest);
    if (own.size() == max_tokens_per_member) {
        guests_.erase(own.front());
        own.erase(own.begin());
    }
    own.push_back(guest);
    guests_[guest] = entry;
}

} // namespace quid::guests
