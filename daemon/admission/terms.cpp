#include "quid/daemon/admission/terms.hpp"

namespace quid::admission {

Result<> Terms::check() const {
    QUID_CHECK(policy.check());
    auto const& form = policy.form;
    if (auto const shown = form.shown_names(); !shown.empty()) {
        return fail("the template shows {}, and the bank must learn no name: hide it", shown[0].name());
    }
    if (form.pseudonym == cert::PseudonymKind::none) {
        return fail("the template has no pseudonym, so one key could open any number of accounts");
    }
    if (form.hidden_intermediate) {
        return fail("a bank takes no hidden intermediate, since it could not follow its CRL: name it with --ca");
    }
    if (form.issued_by && std::chrono::floor<std::chrono::days>(*form.issued_by + std::chrono::seconds(1)) !=
                              *form.issued_by + std::chrono::seconds(1)) {
        return fail("`issued-by` is not the end of a day, and could single out one certificate");
    }
    if (form.is_linkable() != invite_key.has_value()) {
        return fail("a linkable pseudonym needs blind invites, and no other has them");
    }
    return invite_key ? invite_key->check() : Result<>();
}

} // namespace quid::admission
