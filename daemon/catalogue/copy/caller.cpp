#include "quid/daemon/catalogue/copy/caller.hpp"

#include "quid/cashlib/community/newer.hpp"

namespace quid::catalogue {

Result<community::Parameters> Caller::parameters() const {
    auto known = parameters_();
    if (!known) {
        return fail("a catalogue belongs to a community: join one first, with `quid join LINK`");
    }
    return std::move(*known);
}

Result<Reply> Caller::exchange(Request const& request) {
    QUID_TRY(known, parameters());
    QUID_TRY(bytes, guest_.ask(courier_, known.bank, encode(request)));
    auto reply = decode<Reply>(bytes);
    if (!reply && reply.error().kind == ErrorKind::incompatible) {
        return community::runs_newer_quid("bank", "use its catalogue");
    }
    return reply ? std::move(reply) : fail_for_now("the catalogue sent {}", reply.error().message);
}

} // namespace quid::catalogue
