// Requests to the bank, and the checks on the form of its replies.
#pragma once

#include "quid/cashlib/wallet/context.hpp"

namespace quid::wallet {

/// Adds the versions that `charter` lacks, and returns them.
[[nodiscard]] Result<std::vector<Signed<community::Parameters>>>
extend_charter(community::Charter& charter, std::function<Result<bank::Reply>(bank::Request const&)> const& ask);

class BankClient {
public:
    BankClient(Context& context, Link& link) : context_(context), link_(link) {}

    /// An error is never a verdict: it means that no reply came which we can act on.
    [[nodiscard]] Result<bank::Reply> exchange(std::string const& url, std::optional<community::TlsPin> const& pin,
                                               bank::Request const& request);
    [[nodiscard]] Result<bank::Reply> exchange(Credentials const& member, bank::Request const& request);
    [[nodiscard]] static bank::Request signed_by(Credentials const& member, bank::MemberRequest::Order order);

    /// Turns a refusal, or a reply of another kind, into an error.
    template <class Expected>
    [[nodiscard]] static Result<Expected> expect(Result<bank::Reply> reply) {
        QUID_CHECK(reply);
        if (auto* const expected = std::get_if<Expected>(&*reply)) {
            return std::move(*expected);
        }
        auto const* const refusal = std::get_if<bank::Refusal>(&*reply);
        return fail("{}", refusal ? bank::explain(*refusal) : "the bank's reply does not fit the request");
    }
    template <class Expected>
    [[nodiscard]] Result<Expected> order(Credentials const& member, bank::MemberRequest::Order order) {
        return expect<Expected>(exchange(member, signed_by(member, std::move(order))));
    }

    /// Refuses a slip that the bank has not signed for this order, and notes what a good one says the account may do.
    [[nodiscard]] Result<Signed<bank::Slip>>
    accept_slip(Credentials const& member, bank::MemberRequest::Order const& order, Result<bank::Reply> reply);
    [[nodiscard]] Result<Signed<bank::Slip>> slip_for(Credentials const& member,
                                                      bank::MemberRequest::Order const& order) {
        return accept_slip(member, order, exchange(member, signed_by(member, order)));
    }

    /// For as long as the result lives, each request that the link has fetched ahead is answered from it, once.
    [[nodiscard]] Result<std::shared_ptr<Answers>> read_ahead(community::Server const& bank, Bookmarks const& from);

    /// Fetches and stores a member's newer parameters. Returns whether there were any.
    [[nodiscard]] Result<bool> update_parameters(std::string const& url, std::optional<community::TlsPin> const& pin);
    /// Fetches and checks a key's proof, once for each key.
    [[nodiscard]] Result<> check_key(Credentials const& member, ecash::BankKey const& key);

private:
    void note_reach(bool is_reachable);

    Context& context_;
    Link& link_;
    std::weak_ptr<Answers> ahead_;
};

} // namespace quid::wallet
