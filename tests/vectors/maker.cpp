#include "maker.hpp"

#include "quid/tests/cash_fixtures/bank_key.hpp"

namespace quid::test {
namespace {

constexpr Instant founding(std::chrono::days(20'000));

/// One version in each layout.
Json publish_community(Maker const& maker) {
    auto& scheme = maker.scheme;
    auto const root = scheme.random<SigningKey>();
    auto arbiter = community::ArbiterSecrets::generate();
    arbiter.escrow = vectors_escrow_secret;
    community::Parameters parameters{
        .root_key = verifying_key(root),
        .bank = {"https://bank.example:7000", scheme.random<community::TlsPin>()},
        .bank_feed_key = verifying_key(scheme.random<SigningKey>()),
        .bank_keys = {maker.first_key.key},
        .era = {.since = founding},
        .arbiter = arbiter.describe({"https://arbiter.example:7001", scheme.random<community::TlsPin>()}),
        .windows = {std::chrono::hours(1), std::chrono::hours(1)},
        .purse_sizes = {1, 4, 16, 64},
        .largest_denomination = Credits{1 << 30}};
    Json published{{"id", to_hex(parameters.id())}};
    auto const publish = [&] {
        ++parameters.version;
        published["parameters"].push_back(to_hex(encode(sign(root, parameters))));
    };
    publish();
    parameters.bank_keys.push_back(maker.second_key.key);
    parameters.standard_price = Price{2048};
    publish();
    parameters.bank_keys = {maker.second_key.key};
    parameters.admission = scheme.random<Digest>();
    publish();
    return published;
}

} // namespace

Maker::Maker()
    : first_key(ecash::make_bank_key(test_primes())), second_key(ecash::make_bank_key(test_primes())),
      published(publish_community(*this)), charter(read_charter(published)) {}

ecash::Purse Maker::withdraw(ecash::BankKeyPair const& key, ecash::PurseShape const& shape) const {
    auto const secret = scheme.random<ecash::PurseSecret>();
    auto const request = scheme.request_purse(key.key, shape, member, secret);
    auto const answer = must(scheme.sign_purse(key.key, key.secret, shape, scheme.account_key(member), request));
    return must(scheme.accept_purse(key.key, shape, member, secret, answer));
}

ecash::CoinTerms Maker::terms() const {
    return {.community = charter.id(),
            .parameters_version = 1,
            .shape = {ecash::id_of(first_key.key), 4, Credits{8}},
            .index = 1,
            .ticket = scheme.random<ecash::Ticket>(),
            .session = scheme.random<ecash::SessionMark>(),
            .date = founding};
}

ecash::OwnCoin Maker::coin(ecash::CoinTerms const& terms) const {
    auto const& key = terms.shape.key == ecash::id_of(first_key.key) ? first_key : second_key;
    return scheme.make_coin(key.key, withdraw(key, terms.shape), terms);
}

zkp::Values Maker::escrow_inputs(ecash::OwnCoin const& own) const {
    auto const endorsement = must(decode<ecash::cl::EndorsementData>(own.endorsement));
    return must(ecash::cl::escrow_elements(arbiter))
        .merge(must(ecash::cl::coin_points(own.coin)))
        .set("x1", zkp::Integer::from_bytes(endorsement.x1))
        .set("x2", zkp::Integer::from_bytes(endorsement.x2))
        .set("ry", zkp::Integer::from_bytes(endorsement.ry));
}

void VectorList::add(std::string const& step, std::string const& reason, Json const& input) {
    INFO(reason);
    auto const found = judge(charter_, kind_, input);
    REQUIRE(found.value("fails", "none") == step);
    Json vector{{"reason", reason}};
    vector.update(found);
    vector["input"] = input;
    vectors_.push_back(std::move(vector));
}

zkp::Values shifted(zkp::Values values, std::string const& name) {
    values.set(name, values.element(name) * ecash::cl::curve().g);
    return values;
}

} // namespace quid::test
