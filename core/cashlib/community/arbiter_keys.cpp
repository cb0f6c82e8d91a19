#include "quid/cashlib/community/arbiter_keys.hpp"

#include "quid/cashlib/community/description.hpp"

namespace quid::community {
namespace {

constexpr DescriptionKind arbiter_kind{"quid-arbiter:", "arbiter", "an"};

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
    auto const hex = to_checked_hex(encode(arbiter), arbiter_kind.tag);
    auto text = fmt::format("{}\n", arbiter_kind.tag);
    for (std::size_t start = 0; start < hex.size(); start += line_length) {
        text.append(hex, start, line_length).push_back('\n');
    }
    return text;
}

Result<ArbiterDescription> parse_arbiter_description(std::string_view text) {
    return read_description<ArbiterDescription>(arbiter_kind, text);
}

} // namespace quid::community
