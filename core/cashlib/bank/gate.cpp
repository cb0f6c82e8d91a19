#include "quid/cashlib/bank/gate.hpp"

#include "quid/cashlib/bank/teller.hpp"
#include "quid/cashlib/bank/treasury.hpp"

namespace quid::bank {

Digest invite_of(AdmissionToken const& token) {
    return hash_of("quid admitted", token);
}

Gate Bank::gate() {
    return {*this, *store_, *teller_};
}

Result<> Gate::publish(std::optional<Digest> const& terms, std::optional<SigningKey> const& root) {
    auto next = bank_.parameters();
    if (next.admission == terms) {
        return {};
    }
    QUID_TRY(signer, bank_.root_key(root));
    ++next.version;
    next.admission = terms;
    store_.add_parameters(teller_.primitives().sign(signer, next));
    return {};
}

Result<> Gate::open(Admission const& admission, RevocationLists const& lists, std::optional<SigningKey> const& root) {
    return store_.transact([&]() -> Result<> {
        auto& database = store_.database();
        // A restored bank does not know who has joined since its backup.
        bool const may_have_admitted = database.find<int>("SELECT 1 FROM admitted LIMIT 1") || store_.gaps().newest();
        if (auto const before = last();
            before && before->pseudonym_kind != admission.pseudonym_kind && may_have_admitted) {
            return fail("members have joined with another kind of pseudonym, and could each join again with this one: "
                        "keep the template's `pseudonym` as it was");
        }
        QUID_CHECK(publish(sha256(admission.terms), root));
        database.execute("DELETE FROM admission");
        database.execute("DELETE FROM revocation_lists");
        database.execute("INSERT INTO admission (terms, settings, pseudonym_kind) VALUES (?, ?, ?)", admission.terms,
                         admission.settings, admission.pseudonym_kind);
        for (auto const& [source, bytes] : lists) {
            database.execute("INSERT INTO revocation_lists (source, digest, lists) VALUES (?, ?, ?)", source,
                             sha256(bytes), bytes);
        }
        return {};
    });
}

Result<> Gate::close(std::optional<SigningKey> const& root) {
    return store_.transact([&] { return publish(std::nullopt, root); });
}

std::optional<Admission> Gate::last() {
    std::optional<Admission> found;
    store_.database().for_each("SELECT terms, settings, pseudonym_kind FROM admission", [&](store::Row const& row) {
        auto& admission = found.emplace();
        row.read(admission.terms, admission.settings, admission.pseudonym_kind);
    });
    return found;
}

bool Gate::is_open_on(Admission const& admission) {
    return teller_.charter()->current().admission == sha256(admission.terms);
}

RevocationLists Gate::lists() {
    RevocationLists found;
    store_.database().for_each("SELECT source, lists FROM revocation_lists",
                               [&](store::Row const& row) { found[row.get<std::string>(0)] = row.get<Bytes>(1); });
    return found;
}

void Gate::update_lists(std::string const& source, Bytes const& before, Bytes const& lists) {
    store_.transact([&] {
        store_.database().execute("UPDATE revocation_lists SET digest = ?, lists = ? WHERE source = ? AND digest = ?",
                                  sha256(lists), lists, source, sha256(before));
    });
}

Digest Gate::edition() {
    Writer sources;
    store_.database().for_each(
        "SELECT source, digest FROM revocation_lists ORDER BY source",
        [&](store::Row const& row) { sources.write(row.get<std::string>(0), row.get<Digest>(1)); });
    // A bank that was restored from a backup can have the parameters without their terms.
    auto const length = store_.database().find<std::int64_t>("SELECT length(terms) FROM admission");
    return hash_of("quid gate edition", teller_.charter()->current().admission, length, std::move(sources).take());
}

// The token becomes a used invite. Slips name their account's invite, so a restored bank learns it again from the
// wallet.
Reply Gate::admit(Instant now, AdmissionToken const& token, Credits credit, JoinRequest const& request) {
    if (!teller_.proves_account(request)) {
        return Refusal::invalid;
    }
    return store_.transact([&]() -> Reply {
        auto const code = invite_of(token);
        auto const account = store_.account(request.account);
        if (!store_.invite(code)) {
            if (account || store_.former_key(request.account) || !check_new_credit(store_, credit)) {
                return Refusal::invalid;
            }
            store_.add_invite(code,
                              {.note = "certificate", .credit = credit, .made = now, .expires = now + Duration(1)});
            std::ignore = allows_invite(token, {});
        }
        return teller_.open_account(now, code, request);
    });
}

bool Gate::allows_invite(AdmissionToken const& token, Digest const& request) {
    return store_.transact([&] {
        auto& database = store_.database();
        database.execute("INSERT INTO admitted (pseudonym, request) VALUES (?, ?) ON CONFLICT DO NOTHING", token,
                         request);
        return database.find<Digest>("SELECT request FROM admitted WHERE pseudonym = ?", token) == request;
    });
}

} // namespace quid::bank
