// Three members pay each other on a FabZK ledger. An auditor checks every row, and learns no balance.
#include <quid/cashlib/primitives/fabzk.hpp>

int main() {
    using namespace quid;

    auto const ada_key = fabzk::generate_key();
    auto const bob_key = fabzk::generate_key();
    auto const eve_key = fabzk::generate_key();
    auto const genesis = or_throw(fabzk::found(
        ada_key.secret_key, {{ada_key.public_key, {100}}, {bob_key.public_key, {50}}, {eve_key.public_key, {0}}}));

    auto auditor = or_throw(fabzk::Ledger::open(genesis));
    auto ada = or_throw(fabzk::Member::open(genesis, ada_key.secret_key));
    auto bob = or_throw(fabzk::Member::open(genesis, bob_key.secret_key));
    auto eve = or_throw(fabzk::Member::open(genesis, eve_key.secret_key));

    // The rows are all that passes between the parties.
    auto const publish = [&](Bytes const& bytes) {
        auto const row = or_throw(fabzk::decode_row(bytes));
        or_throw(auditor.append(row));
        for (auto* member : {&ada, &bob, &eve}) {
            or_throw(member->append(row));
        }
        fmt::print("The auditor accepts a row of {} bytes.\n", bytes.size());
    };
    publish(encode(or_throw(ada.pay({{bob_key.public_key, {30}}}))));
    auto const row = or_throw(bob.pay({{eve_key.public_key, {70}}, {ada_key.public_key, {5}}}));
    publish(encode(row));
    fmt::print("Ada has {}, Bob {} and Eve {}.\n", ada.balance().units, bob.balance().units, eve.balance().units);

    auto const replayed = auditor.append(row);
    if (replayed) {
        return 1;
    }
    fmt::print("Eve sends Bob's row again: {}\n", replayed.error().message);
}
