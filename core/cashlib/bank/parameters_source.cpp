#include "quid/cashlib/bank/parameters_source.hpp"

#include "quid/cashlib/bank/messages.hpp"

namespace quid::bank {

community::ParametersSource parameters_source(Bank& bank) {
    return [&bank](std::uint32_t after) -> std::vector<Signed<community::Parameters>> {
        // The answer does not depend on the time.
        auto const reply = bank.answer({}, encode(Request(ParametersRequest{after})));
        return std::get<ParametersPage>(or_throw(decode<Reply>(reply)));
    };
}

} // namespace quid::bank
