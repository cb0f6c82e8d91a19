// A ballot box that takes one ballot for each certificate, and does not learn whose.
//
// usage: ballot AUTHORITY.pem ELECTION CHOICE VOTER.pem [CHOICE VOTER.pem]...
#include "holder.hpp"

#include <map>

using namespace quid;

namespace {

struct Ballot {
    /// A real election would encrypt it. The box only needs bytes.
    std::string choice;
    cert::Proof proof;
};

/// All of it is public, so anybody can check the ballots again.
struct Election {
    std::string name;
    cert::Policy voters;
    Instant opened;

    /// A voter's pseudonym follows from the scope, so no two elections can be linked.
    [[nodiscard]] cert::Claim claim_for(std::string const& choice) const {
        return {hash_of<cert::Scope>("example election", name), hash_of("example ballot", choice), opened};
    }
};

class BallotBox {
public:
    explicit BallotBox(Election const& election)
        : election_(election), verifier_(election.voters, no_revocations(election.voters)) {}

    Result<> cast(Ballot const& ballot) {
        QUID_CHECK(verifier_.verify(election_.claim_for(ballot.choice), ballot.proof));
        // Two proofs by one voter differ in every byte, so only the pseudonym tells.
        if (!ballots_.emplace(ballot.proof.disclosure.pseudonym.value(), ballot).second) {
            return fail("this certificate has voted already");
        }
        return {};
    }

    [[nodiscard]] std::map<std::string, int> tally() const {
        std::map<std::string, int> votes;
        for (auto const& [pseudonym, ballot] : ballots_) {
            ++votes[ballot.choice];
        }
        return votes;
    }

private:
    Election const& election_;
    cert::Verifier verifier_;
    std::map<cert::Pseudonym, Ballot> ballots_;
};

void report(std::string_view what, Result<> const& outcome) {
    fmt::print("{}: {}\n", what, outcome ? "counted" : outcome.error().message);
}

} // namespace

int main(int argc, char** argv) try {
    std::vector<std::string> const words(argv + 1, argv + argc);
    if (words.size() < 4 || words.size() % 2 != 0) {
        fmt::print(stderr, "usage: ballot AUTHORITY.pem ELECTION CHOICE VOTER.pem [CHOICE VOTER.pem]...\n");
        return 2;
    }
    Election const election{words[1], policy_of(words[0], ""), wall_clock()};
    BallotBox box(election);
    for (std::size_t place = 2; place < words.size(); place += 2) {
        auto const& choice = words[place];
        auto const proof = or_throw(prove_with(words[place + 1], election.voters, election.claim_for(choice)));
        report("A ballot that was changed on its way", box.cast({"not " + choice, proof}));
        report("The ballot of " + to_hex(*proof.disclosure.pseudonym).substr(0, 16), box.cast({choice, proof}));
    }
    for (auto const& [choice, votes] : box.tally()) {
        fmt::print("{}: {}\n", choice, votes);
    }
} catch (std::exception const& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
