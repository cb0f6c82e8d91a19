#include "quid/cashlib/wallet/bank_client.hpp"

#include "quid/cashlib/community/newer.hpp"
#include "quid/cashlib/wallet/reminders.hpp"

namespace quid::wallet {
namespace {

bool is_withdrawal(bank::Request const& request) {
    auto const* const named = std::get_if<Signed<bank::MemberRequest>>(&request);
    return named != nullptr && std::holds_alternative<bank::Withdrawal>(named->value.order);
}

Result<bank::Reply> read_reply(std::string const& url, ByteView bytes) {
    auto reply = decode<bank::Reply>(bytes);
    if (!reply && reply.error().kind == ErrorKind::incompatible) {
        return community::runs_newer_quid("bank");
    }
    if (!reply) {
        return fail_for_now("the server at {} does not answer like a Quid bank", url);
    }
    if (auto const* const refusal = std::get_if<bank::Refusal>(&*reply);
        refusal && *refusal == bank::Refusal::malformed) {
        return fail_as_incompatible("{}", bank::explain(*refusal));
    }
    return reply;
}

} // namespace

Result<bank::Reply> BankClient::exchange(std::string const& url, std::optional<community::TlsPin> const& pin,
                                         bank::Request const& request) {
    auto const* const reminder = std::get_if<bank::Reminder>(&request);
    bool const names_account = std::holds_alternative<bank::JoinRequest>(request) ||
                               std::holds_alternative<bank::PaidJoin>(request) ||
                               std::holds_alternative<bank::ParcelRequest>(request) || (reminder && reminder->order) ||
                               std::holds_alternative<Signed<bank::Replay>>(request) ||
                               std::holds_alternative<Signed<bank::MemberRequest>>(request);
    auto const encoded = encode(request);
    auto const ahead = ahead_.lock();
    auto const fetched = ahead ? ahead->extract(encoded) : Answers::node_type();
    auto reply = (fetched ? Result<Bytes>(std::move(fetched.mapped()))
                          : link_.ask_bank(url, pin, encoded, names_account ? Asker::account : Asker::anyone))
                     .and_then([&](Bytes const& bytes) { return read_reply(url, bytes); });
    // Without a pin, anyone may have answered. And a bank that fails at withdrawals may serve all else.
    if (pin && (reply || !is_withdrawal(request))) {
        note_reach(reply.has_value());
    }
    if (!reply && reply.error().is_verdict()) {
        reply.error().kind = ErrorKind::try_again;
    }
    return reply;
}

Result<bank::Reply> BankClient::exchange(Credentials const& member, bank::Request const& request) {
    auto const& server = member.charter.current().bank;
    return exchange(server.url, server.pin, request);
}

void BankClient::note_reach(bool is_reachable) {
    if (std::exchange(context_.live()->bank_reachable, is_reachable) != is_reachable) {
        context_.changed();
    }
}

Result<std::shared_ptr<Answers>> BankClient::read_ahead(community::Server const& bank, Bookmarks const& from) {
    auto answers = link_.read_ahead(bank, from);
    if (!answers) {
        note_reach(false);
        return fail_as(answers.error().is_verdict() ? ErrorKind::try_again : answers.error().kind, "{}",
                       answers.error().message);
    }
    auto kept = std::make_shared<Answers>(std::move(*answers));
    ahead_ = kept;
    return kept;
}

bank::Request BankClient::signed_by(Credentials const& member, bank::MemberRequest::Order order) {
    return member.primitives.sign(
        member.request_key, bank::MemberRequest{member.charter.id(), member.account, std::move(order), member.machine});
}

Result<Signed<bank::Slip>> BankClient::accept_slip(Credentials const& member, bank::MemberRequest::Order const& order,
                                                   Result<bank::Reply> reply) {
    Reminders reminders(context_, *this);
    if (auto const* const refusal = reply ? std::get_if<bank::Refusal>(&*reply) : nullptr;
        refusal && *refusal == bank::Refusal::unknown_account) {
        QUID_CHECK(reminders.take_denial(member));
    }
    QUID_TRY(slip, expect<Signed<bank::Slip>>(std::move(reply)));
    if (slip.value.account != member.account || slip.value.provenance.machine != member.machine ||
        slip.value.order != bank::digest_of(order) || !member.charter.is_signed_by_bank(slip)) {
        return fail("the bank has not signed its answer");
    }
    QUID_CHECK(reminders.take(member, order, slip));
    auto const live = context_.live();
    live->leeway = slip.value.leeway;
    live->kept = slip.value.kept;
    return slip;
}

Result<std::vector<Signed<community::Parameters>>>
extend_charter(community::Charter& charter, std::function<Result<bank::Reply>(bank::Request const&)> const& ask) {
    std::vector<Signed<community::Parameters>> added;
    for (bool more = true; more;) {
        QUID_TRY(page, BankClient::expect<bank::ParametersPage>(ask(bank::ParametersRequest{charter.version()})));
        for (auto const& version : page) {
            QUID_CHECK(charter.add(version));
            added.push_back(version);
        }
        more = page.size() == bank::max_parameters_page;
    }
    if (charter.version() == 0) {
        return fail("the bank sent no parameters");
    }
    return added;
}

Result<bool> BankClient::update_parameters(std::string const& url, std::optional<community::TlsPin> const& pin) {
    auto member = std::make_shared<Credentials>(*context_.member());
    QUID_TRY(added, extend_charter(member->charter, [&](auto const& request) { return exchange(url, pin, request); }));
    if (added.empty()) {
        return false;
    }
    context_.store.transact([&] {
        for (auto const& version : added) {
            context_.store.add_parameters(version);
        }
    });
    context_.live()->member = std::move(member);
    return true;
}

Result<> BankClient::check_key(Credentials const& member, ecash::BankKey const& key) {
    auto const id = ecash::id_of(key);
    if (!context_.store.is_checked(id)) {
        QUID_TRY(proof, expect<ecash::KeyProof>(exchange(member, bank::KeyProofRequest{id})));
        QUID_CHECK(context_.scheme.check_key(key, proof));
        context_.store.mark_checked(id);
    }
    return {};
}

} // namespace quid::wallet
