#include "quid/certificates/proof.hpp"

#include "quid/certificates/prover_process.hpp"
#include "quid/certificates/witness.hpp"
#include "quid/certificates/x509.hpp"

namespace quid::cert {
namespace {

/// What is checked in the open.
Result<> check_in_force(Statement const& statement) {
    auto const& authority = statement.policy.authorities.at(statement.variant.authority);
    if (statement.claim.time >= authority.ends) {
        return fail("the certificate of the authority {} has expired", subject_of(authority.certificate));
    }
    return statement.revocations.check_fresh(statement.claim.time);
}

Result<> verdict_of(Circuit const& circuit) {
    auto const& complaint = circuit.first_complaint();
    return complaint ? fail("{}", *complaint) : Result<>();
}

Error as_misfit(Error error) {
    error.message.insert(0, "the certificate does not fit: ");
    return error;
}

/// The circuit itself is the judge, so a holder is told of exactly what would fail.
Result<Holding> find_fitting(Policy const& policy, Revocations const& revocations,
                             std::vector<Certificate> const& chain, Instant time) {
    constexpr std::size_t most_certificates = 16;
    if (chain.empty() || chain.size() > most_certificates) {
        return fail("give 1 to {} certificates", most_certificates);
    }
    auto candidates = chain;
    std::erase_if(candidates, [](Certificate const& certificate) {
        auto const opened = open_certificate(certificate);
        return opened && (X509_get_extension_flags(opened->get()) & EXFLAG_CA) != 0;
    });
    if (candidates.empty()) {
        return fail("this is an authority's certificate: give your own");
    }
    std::optional<Error> first_misfit;
    for (auto const& candidate : candidates) {
        auto holding = holding_of(policy, candidate, chain).map_error(as_misfit);
        auto const fits = holding.and_then([&](Holding const& held) -> Result<> {
            Statement const statement{policy, revocations, held.variant, {.time = time}};
            QUID_CHECK(check_in_force(statement));
            Circuit circuit(Circuit::Purpose::checking);
            constrain_certificate(circuit, statement, held.witness);
            return verdict_of(circuit).map_error(as_misfit);
        });
        if (fits) {
            return holding;
        }
        first_misfit = first_misfit.value_or(fits.error());
    }
    return tl::unexpected(*first_misfit);
}

Result<> check_form(Policy const& policy, Proof const& proof) {
    auto const& [pseudonym, names] = proof.disclosure;
    bool const fits = proof.variant.authority < policy.authorities.size() &&
                      std::ranges::count(policy.form.keys, proof.variant.key) > 0 &&
                      pseudonym.has_value() == (policy.form.pseudonym != PseudonymKind::none) &&
                      names.size() == policy.form.shown_names().size() &&
                      std::ranges::all_of(names, [](std::string const& name) { return name.size() <= longest_name; }) &&
                      proof.bytes.size() <= longest_proof;
    return fits ? Result<>() : fail("the proof was made for another policy");
}

} // namespace

Result<Variant> check_certificate(Policy const& policy, Revocations const& revocations,
                                  std::vector<Certificate> const& chain, Instant time) {
    QUID_TRY(holding, find_fitting(policy, revocations, chain, time));
    return holding.variant;
}

Result<Proof> prove(Policy const& policy, Revocations const& revocations, std::vector<Certificate> const& chain,
                    HolderKey& key, Claim const& claim, std::stop_token const& stop) {
    QUID_TRY(holding, find_fitting(policy, revocations, chain, claim.time));
    QUID_CHECK(add_key(holding, policy, claim, key));
    auto circuit = std::make_unique<Circuit>(Circuit::Purpose::recording);
    auto disclosure = constrain_all(*circuit, {policy, revocations, holding.variant, claim}, holding.witness);
    QUID_CHECK(verdict_of(*circuit).map_error(as_misfit));
    QUID_TRY(bytes, ProverProcess::prove(std::move(circuit), stop));
    return Proof{holding.variant, std::move(disclosure), std::move(bytes)};
}

Result<> check_prover() {
    QUID_CHECK(ProverProcess::find_program());
    return {};
}

Verifier::Verifier(Policy policy, Revocations revocations)
    : policy_(std::move(policy)), revocations_(std::move(revocations)) {}

Verifier::~Verifier() = default;

Result<> Verifier::verify(Claim const& claim, Proof const& proof, std::stop_token const& stop) {
    QUID_CHECK(check_form(policy_, proof));
    Statement const statement{policy_, revocations_, proof.variant, claim};
    QUID_CHECK(check_in_force(statement));
    if (!process_ || variant_ != proof.variant) {
        process_.reset();
        Circuit circuit(Circuit::Purpose::recording);
        constrain_all(circuit, statement, {});
        QUID_TRY(started, ProverProcess::start_verifier(circuit.system()));
        process_ = std::move(started);
        variant_ = proof.variant;
    }
    auto const is_right = process_->verify(shown_values(policy_, claim, proof.disclosure), proof.bytes, stop);
    if (!is_right) {
        process_.reset();
        return tl::unexpected(is_right.error());
    }
    return *is_right ? Result<>() : fail("the proof is wrong, or was made for another policy, CRL, scope or message");
}

} // namespace quid::cert
