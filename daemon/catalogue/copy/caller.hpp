#pragma once

#include "quid/daemon/catalogue/messages.hpp"
#include "quid/daemon/guests/guest.hpp"

namespace quid::catalogue {

/// Puts requests to the catalogue at the bank's server, under one scope of the pass. Safe to share between threads.
class Caller {
public:
    Caller(PassScope scope, guests::Credentials const& credentials, guests::Courier courier)
        : parameters_(credentials.parameters), courier_(std::move(courier)), guest_(scope, credentials) {}

    template <class Answer>
    [[nodiscard]] Result<Answer> ask(Request const& request) {
        QUID_TRY(reply, exchange(request));
        if (auto* const answer = std::get_if<Answer>(&reply)) {
            return std::move(*answer);
        }
        return fail_for_now("the catalogue's answer does not fit the request");
    }

    /// Refuses a daemon that is no member.
    [[nodiscard]] Result<community::Parameters> parameters() const;

private:
    [[nodiscard]] Result<Reply> exchange(Request const& request);

    std::function<std::optional<community::Parameters>()> parameters_;
    guests::Courier courier_;
    guests::Guest guest_;
};

} // namespace quid::catalogue
