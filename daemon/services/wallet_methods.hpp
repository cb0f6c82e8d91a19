// The control API's requests about money.
#pragma once

#include "quid/daemon/rpc/methods.hpp"
#include "quid/daemon/services/membership.hpp"

namespace quid::services {

/// All of them.
void add_wallet_methods(rpc::Methods& methods, Membership& membership);

void add_machine_methods(rpc::Methods& methods, Membership& membership);
void add_gift_methods(rpc::Methods& methods, Membership& membership);

/// Adds a function of the membership and a request as that request's method.
struct MembershipMethods {
    rpc::Methods& methods;
    Membership& membership;

    template <class Request>
    void operator()(Result<api::ReplyTo<Request>> (*method)(Membership&, Request const&)) const {
        methods.add<Request>(
            [&member = membership, method](Request const& request) { return method(member, request); });
    }
};

} // namespace quid::services
