// Joining a community, and taking over an account.
#include "quid/cashlib/wallet/upkeep.hpp"

namespace quid::wallet {

Result<Credentials> Upkeep::fetch_machine(community::Invite const& link, Credentials const& stranger) {
    auto const& primitives = stranger.primitives;
    bank::ParcelRequest const request{ticket_of(primitives, link), joining_token(stranger, link)};
    QUID_TRY(reply, BankClient::expect<bank::ParcelReply>(bank_.exchange(stranger, request)));
    QUID_TRY(parcel, open_parcel(primitives, link, reply.parcel));
    return Credentials(parcel.seed, stranger.charter, context_.scheme, parcel.linkage);
}

Result<> Upkeep::enrol(Instant now, community::Invite const& link, Seed const& seed,
                       std::function<Opening(Credentials const&)> const& opening) {
    community::Charter charter(link.community, context_.scheme.primitives());
    QUID_TRY(versions, extend_charter(charter, [&](auto const& asked) {
                 return bank_.exchange(link.bank_url, std::nullopt, asked);
             }));
    auto member = std::make_shared<Credentials>(seed, std::move(charter), context_.scheme);
    QUID_CHECK(bank_.check_key(*member, member->charter.current().bank_keys.back()));
    if (link.kind == community::LinkKind::machine) {
        QUID_TRY(machine, fetch_machine(link, *member));
        member = std::make_shared<Credentials>(std::move(machine));
    }
    auto const opened = opening(*member);
    QUID_TRY(slip, bank_.accept_slip(*member, opened.order,
                                     opened.reply ? *opened.reply : bank_.exchange(*member, opened.request)));
    auto const& statement = slip.value.statement;
    bool const has_past = std::holds_alternative<Signed<bank::MemberRequest>>(opened.request);
    if (has_past) {
        QUID_TRY(lineage, mover_.fetch_lineage(*member, statement));
        member->lineage = std::move(lineage);
    }
    context_.live()->is_shared = !member->is_first_machine();
    // What came before concerns no coin that we can get or will take.
    auto const& current = member->charter.current();
    auto const first_revocation = member->charter.era_of(ecash::id_of(current.bank_keys.front())).revocations;
    context_.store.transact([&] {
        context_.store.save(member->seed);
        for (auto const& version : versions) {
            context_.store.add_parameters(version);
        }
        context_.store.save(community::FeedName::serials, current.era.serials);
        context_.store.save(community::FeedName::revocations, first_revocation);
        mover_.adopt(member->lineage);
        if (!member->is_first_machine()) {
            context_.store.save(Linkage{member->machine, member->secret});
            context_.store.update_books([&](Books& books) {
                books.next_withdrawal = bank::first_withdrawal_of(member->machine);
                books.withdrawn = {};
            });
        }
        if (auto const& gift = slip.value.outcome.gift) {
            context_.store.recovery().keep({std::get<bank::GiftClaim>(opened.order), slip}, {});
            context_.store.update_books([&](Books& books) { books.account.balance = gift->credited; });
            context_.note(now, LineKind::gift_received, gift->credited);
        }
        audit_.begin(now, *member, slip);
        visits_.reconcile(now, statement);
        if (has_past && member->is_first_machine()) {
            visits_.succeed(slip.value.generation);
        }
    });
    context_.revocations.start_at(first_revocation);
    context_.live()->member = member;
    context_.has_work();
    context_.changed();
    return {};
}

// The seed is stored first, so an account that the bank opened is ours even if its reply is lost.
Seed Upkeep::stored_seed() {
    auto seed = context_.store.seed().value_or(context_.scheme.random<Seed>());
    context_.store.save(seed);
    return seed;
}

ApplicantSecret applicant_secret(ByteView seed, CommunityId const& community) {
    return derive<ApplicantSecret>(seed, "quid applicant", community);
}

Applicant Upkeep::applicant_of(Credentials const& member) {
    Applicant applicant{member.charter.current(), member.account, member.primitives.verifying_key(member.request_key)};
    auto const& id = member.charter.id();
    applicant.proof = context_.scheme.prove_account(
        member.secret, bank::JoinRequest{.request_key = applicant.request_key}.context(id));
    applicant.secret = applicant_secret(member.seed, id);
    return applicant;
}

Result<Applicant> Upkeep::apply(community::Invite const& link) {
    std::scoped_lock const lock(mutex_);
    if (context_.member()) {
        return fail("this folder already has an account: use another --dir");
    }
    community::Charter charter(link.community, context_.scheme.primitives());
    QUID_CHECK(
        extend_charter(charter, [&](auto const& asked) { return bank_.exchange(link.bank_url, std::nullopt, asked); }));
    return applicant_of(Credentials(stored_seed(), std::move(charter), context_.scheme));
}

Result<> Upkeep::join(Instant now, community::Invite const& invite, Admitter const& admitter) {
    std::scoped_lock const lock(mutex_);
    if (auto const member = context_.member()) {
        if (member->charter.id() != invite.community) {
            return fail("this folder already belongs to another community: use another --dir");
        }
        if (invite.bank_url != member->charter.current().bank.url) {
            QUID_TRY(moved, bank_.update_parameters(invite.bank_url, std::nullopt));
            if (moved) {
                wake_chores();
                context_.has_work();
                return {};
            }
        }
        switch (invite.kind) {
        case community::LinkKind::gift:
            return fail("this folder already has an account: `quid receive` adds the gift to it");
        case community::LinkKind::machine:
            return fail("this folder already has an account: use the link on the other machine, or with another --dir");
        case community::LinkKind::invite:
        case community::LinkKind::blind_invite:
            break;
        }
        return fail("this folder is already a member of that community");
    }
    if (!invite.code && !admitter) {
        return fail("this link names a community but is no invite: ask the bank's operator for one, or join with your "
                    "certificate if the community takes those");
    }
    return enrol(now, invite, stored_seed(), [&](Credentials const& member) -> Opening {
        if (admitter) {
            return {.request = bank::JoinRequest(),
                    .reply = admitter(applicant_of(member)).and_then(decode<bank::Reply>)};
        }
        if (invite.kind == community::LinkKind::machine) {
            return {BankClient::signed_by(member, bank::StatementRequest{})};
        }
        bank::JoinRequest request{*invite.code, member.account, member.primitives.verifying_key(member.request_key)};
        request.proof = context_.scheme.prove_account(member.secret, request.context(invite.community));
        if (invite.kind != community::LinkKind::gift) {
            return {request};
        }
        auto const claim = claim_for(member, *invite.code, joining_token(member, invite));
        return {bank::PaidJoin{request.account, request.request_key, request.proof, claim}, claim};
    });
}

Result<> Upkeep::restore(Instant now, community::Invite const& link, std::string_view phrase) {
    std::scoped_lock const lock(mutex_);
    if (context_.member()) {
        return fail("this folder already holds an account: restore into another --dir");
    }
    QUID_TRY(seed, parse_phrase(phrase));
    // A new store knows of no withdrawal, so the upkeep will fetch every purse and return what is left of it.
    return enrol(now, {link.bank_url, link.community}, seed, [](Credentials const& member) {
        return Opening{BankClient::signed_by(member, bank::StatementRequest{})};
    });
}

Result<> Upkeep::take_over() {
    std::scoped_lock const lock(mutex_);
    auto const member = context_.member();
    if (!member || !context_.live()->is_superseded) {
        return fail("no other folder has taken this one's account, so there is nothing to take over");
    }
    QUID_TRY(slip, bank_.slip_for(*member, bank::StatementRequest{}));
    context_.store.transact([&] { visits_.succeed(slip.value.generation); });
    {
        auto const live = context_.live();
        live->is_superseded = live->has_read_serials = false;
    }
    wake_chores();
    context_.has_work();
    context_.changed();
    return {};
}

Result<Seed> Upkeep::begin_move(Instant now) {
    std::scoped_lock const lock(mutex_);
    return mover_.begin(now, *context_.member());
}

} // namespace quid::wallet
