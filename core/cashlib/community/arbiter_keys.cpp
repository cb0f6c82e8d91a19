#include "quid/cashlib/community/arbiter_keys.hpp"

#include "quid/cashlib/community/pasted.hpp"

namespace quid::community {
namespace {

constexpr char const* description_tag = "quid-arbiter:";

} // namespace

ArbiterSecrets ArbiterSecrets::generate(ecash::Scheme& scheme) {
    return {scheme.random<ecash::EscrowSecret>(), scheme.random<AgreementSecret>(), scheme.random<SigningKey>()};
}

ArbiterDescription ArbiterSecrets::describe(Server server, ecash::Scheme& scheme) const {
    auto const& primitives = scheme.primitives();
    return {std::move(server), scheme.escrow_key(escrow), primitives.agreement_key(barter),
            primitives.verifying_key(feed)};
}

std::string to_text(ArbiterDescription const& arbiter) {
    constexpr std::size_t line_length = 64;
    auto const hex = to_checked_hex(encode(arbiter), description_tag);
    auto text = fmt::format("{}\n", description_tag);
    for (std::size_t start = 0; start < hex.size(); start += line_length) {
        text.append(hex, start, line_length).push_back('\n');
    }
    return text;
}

Result<ArbiterDescription> parse_arbiter_description(std::string_view text) {
    auto const bare = lower_case(without_wrapping(text));
    if (!bare.starts_with(description_tag)) {
        return fail("this is not an arbiter's description: use the file that `quid arbiter init` wrote");
    }
    auto arbiter = from_checked_hex(bare.substr(std::string_view(description_tag).size()), description_tag)
                       .and_then([](Bytes const& bytes) { return decode<ArbiterDescription>(bytes); });
    if (!arbiter) {
        return fail("the arbiter's description is damaged or cut short: ask its operator for a new copy");
    }
    return arbiter;
}

} // namespace quid::community
