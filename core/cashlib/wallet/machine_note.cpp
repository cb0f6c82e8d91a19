#include "quid/cashlib/wallet/machine_note.hpp"

#include "quid/base/text.hpp"

namespace quid::wallet {
namespace {

using NoteSalt = FixedBytes<struct NoteSaltTag, 16>;

SealingKey key_of_note(Credentials const& member, bank::MachineNumber machine, NoteSalt const& salt) {
    return member.primitives.derive<SealingKey>(member.secret, "quid machine note", machine, salt);
}

SealingKey key_of_parcel(Primitives const& primitives, community::Invite const& link) {
    return primitives.derive<SealingKey>(link.code.value(), "quid link parcel", link.community);
}

} // namespace

MachineName to_machine_name(std::string_view name) {
    MachineName padded;
    std::ranges::copy(as_bytes(name.substr(0, padded.bytes.size())), padded.bytes.begin());
    return padded;
}

std::string text_of(MachineName const& name) {
    auto const text = as_text(name);
    return printable(text.substr(0, text.find('\0')));
}

bank::SealedNote seal_note(Credentials const& member, MachineNote const& note, ecash::Scheme& scheme) {
    auto const salt = scheme.random<NoteSalt>();
    Bytes sealed(salt.bytes.begin(), salt.bytes.end());
    std::ranges::copy(seal(key_of_note(member, member.machine, salt), 0, encode(note)), std::back_inserter(sealed));
    return sealed;
}

std::optional<MachineNote> open_note(Credentials const& member, bank::MachineEntry const& entry) {
    NoteSalt salt;
    if (entry.note.size() < salt.bytes.size()) {
        return std::nullopt;
    }
    std::copy_n(entry.note.begin(), salt.bytes.size(), salt.bytes.begin());
    auto const note =
        unseal(key_of_note(member, entry.number, salt), 0, std::span(entry.note).subspan(salt.bytes.size()))
            .and_then([](SecretBytes const& plain) { return decode<MachineNote>(plain); });
    return note ? std::optional(*note) : std::nullopt;
}

bank::LinkTicket ticket_of(Primitives const& primitives, community::Invite const& link) {
    return primitives.derive<bank::LinkTicket>(link.code.value(), "quid link ticket", link.community);
}

bank::SealedParcel seal_parcel(Primitives const& primitives, community::Invite const& link,
                               MachineParcel const& parcel) {
    return seal(key_of_parcel(primitives, link), 0, encode_secret(parcel));
}

Result<MachineParcel> open_parcel(Primitives const& primitives, community::Invite const& link,
                                  bank::SealedParcel const& sealed) {
    auto const plain = unseal(key_of_parcel(primitives, link), 0, std::span(sealed));
    return plain ? decode<MachineParcel>(*plain) : fail("the bank has sent something that this link does not open");
}

} // namespace quid::wallet
