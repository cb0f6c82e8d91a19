#include "quid/certificates/card.hpp"

#include "quid/base/openssl.hpp"
#include "quid/base/text.hpp"

#include <fmt/ranges.h>
#include <p11-kit/p11-kit.h>
#include <p11-kit/uri.h>

namespace quid::cert {
namespace {

Result<> check_card(CK_RV status) {
    if (status == CKR_PIN_INCORRECT || status == CKR_PIN_LEN_RANGE) {
        return fail("the PIN is wrong, and the card locks after a few wrong ones");
    }
    return status == CKR_OK ? Result<>() : fail("the card says: {}", p11_kit_strerror(status));
}

void release_driver(CK_FUNCTION_LIST* driver) {
    p11_kit_module_finalize(driver);
    p11_kit_module_release(driver);
}

/// A session with the one card that a URI names.
class Card {
public:
    Card() = default;
    Card(Card const&) = delete;
    Card& operator=(Card const&) = delete;
    ~Card() {
        if (session_ != CK_INVALID_HANDLE) {
            driver_->C_CloseSession(session_);
        }
    }

    // No message repeats the URI, which may hold the PIN.
    Result<> open(std::string const& uri) {
        p11_kit_be_quiet();
        if (auto const status = p11_kit_uri_parse(uri.c_str(), P11_KIT_URI_FOR_ANY, uri_.get());
            status != P11_KIT_URI_OK || p11_kit_uri_any_unrecognized(uri_.get()) != 0) {
            return fail("the card's URI is malformed; one looks like pkcs11:token=Staff;object=Login");
        }
        std::vector<CK_FUNCTION_LIST*> drivers;
        if (auto const* const path = p11_kit_uri_get_module_path(uri_.get())) {
            named_driver_.reset(p11_kit_module_load(path, 0));
            if (!named_driver_ || p11_kit_module_initialize(named_driver_.get()) != CKR_OK) {
                return fail("cannot load the card's driver {}", printable(path));
            }
            drivers.push_back(named_driver_.get());
        } else {
            known_drivers_.reset(p11_kit_modules_load_and_initialize(0));
            for (auto** driver = known_drivers_.get(); driver != nullptr && *driver != nullptr; ++driver) {
                drivers.push_back(*driver);
            }
        }
        QUID_TRY(slot, find_slot(drivers));
        return check_card(driver_->C_OpenSession(slot, CKF_SERIAL_SESSION, nullptr, nullptr, &session_));
    }

    Result<> log_in(AskSecret const& ask) {
        if (auto const* const pin = p11_kit_uri_get_pin_value(uri_.get())) {
            pin_.assign(pin, pin + std::string_view(pin).size());
        } else if ((token_.flags & CKF_PROTECTED_AUTHENTICATION_PATH) == 0) {
            QUID_TRY(typed, ask ? ask("The PIN of the card " + label_of(token_)) : fail("the card needs its PIN"));
            if (typed.empty()) {
                return fail("no PIN was given");
            }
            pin_ = std::move(typed);
        }
        return present_pin(CKU_USER);
    }

    /// A reader with a keypad takes no PIN from us.
    Result<> present_pin(CK_USER_TYPE user) {
        auto const status = driver_->C_Login(session_, user, pin_.empty() ? nullptr : pin_.data(), pin_.size());
        return check_card(status == CKR_USER_ALREADY_LOGGED_IN ? CKR_OK : status);
    }

    /// Those of a class that have the URI's label and id.
    Result<std::vector<CK_OBJECT_HANDLE>> objects(CK_OBJECT_CLASS wanted) {
        std::vector<CK_ATTRIBUTE> pattern{{CKA_CLASS, &wanted, sizeof wanted}};
        for (auto const type : {CKA_LABEL, CKA_ID}) {
            if (auto const* const given = p11_kit_uri_get_attribute(uri_.get(), type)) {
                pattern.push_back(*given);
            }
        }
        QUID_CHECK(check_card(driver_->C_FindObjectsInit(session_, pattern.data(), pattern.size())));
        std::vector<CK_OBJECT_HANDLE> found(64);
        CK_ULONG count = 0;
        auto const status = driver_->C_FindObjects(session_, found.data(), found.size(), &count);
        driver_->C_FindObjectsFinal(session_);
        QUID_CHECK(check_card(status));
        found.resize(count);
        return found;
    }

    /// Empty if the object lacks it.
    Bytes attribute(CK_OBJECT_HANDLE object, CK_ATTRIBUTE_TYPE type) {
        Bytes value(16 << 10);
        CK_ATTRIBUTE asked{type, value.data(), value.size()};
        value.resize(driver_->C_GetAttributeValue(session_, object, &asked, 1) == CKR_OK ? asked.ulValueLen : 0);
        return value;
    }

    Result<SecretBytes> sign(CK_OBJECT_HANDLE key, CK_MECHANISM_TYPE type, Bytes input) {
        CK_MECHANISM mechanism{type, nullptr, 0};
        bool const needs_pin_again = attribute(key, CKA_ALWAYS_AUTHENTICATE) == Bytes{CK_TRUE};
        QUID_CHECK(check_card(driver_->C_SignInit(session_, &mechanism, key)));
        QUID_CHECK(needs_pin_again ? present_pin(CKU_CONTEXT_SPECIFIC) : Result<>());
        SecretBytes signature(1024);
        CK_ULONG size = signature.size();
        QUID_CHECK(check_card(driver_->C_Sign(session_, input.data(), input.size(), signature.data(), &size)));
        signature.resize(size);
        return signature;
    }

private:
    static std::string label_of(CK_TOKEN_INFO const& token) { return printable(trim(as_text(token.label))); }

    /// There must be only one, so that no card gets another's PIN.
    Result<CK_SLOT_ID> find_slot(std::vector<CK_FUNCTION_LIST*> const& drivers) {
        std::vector<std::string> labels;
        CK_SLOT_ID found = 0;
        for (auto* const driver : drivers) {
            std::vector<CK_SLOT_ID> slots(64);
            CK_ULONG count = slots.size();
            slots.resize(driver->C_GetSlotList(CK_TRUE, slots.data(), &count) == CKR_OK ? count : 0);
            for (auto const slot : slots) {
                if (CK_TOKEN_INFO token; driver->C_GetTokenInfo(slot, &token) == CKR_OK &&
                                         (token.flags & CKF_USER_PIN_INITIALIZED) != 0 &&
                                         p11_kit_uri_match_token_info(uri_.get(), &token) == 1) {
                    labels.push_back(label_of(token));
                    std::tie(driver_, token_, found) = std::tie(driver, token, slot);
                }
            }
        }
        if (labels.empty()) {
            return fail("no such card is in a reader, or its driver is not installed");
        }
        if (labels.size() > 1) {
            return fail("there are several cards ({}): name one, as in pkcs11:token=NAME", fmt::join(labels, ", "));
        }
        return found;
    }

    Owned<P11KitUri, p11_kit_uri_free> uri_{p11_kit_uri_new()};
    Owned<CK_FUNCTION_LIST, release_driver> named_driver_;
    Owned<CK_FUNCTION_LIST*, p11_kit_modules_finalize_and_release> known_drivers_;
    CK_FUNCTION_LIST* driver_ = nullptr;
    CK_TOKEN_INFO token_{};
    CK_SESSION_HANDLE session_ = CK_INVALID_HANDLE;
    SecretBytes pin_;
};

class CardKey final : public HolderKey {
public:
    Result<> open(std::string const& uri, AskSecret const& ask) {
        QUID_CHECK(card_.open(uri));
        QUID_CHECK(card_.log_in(ask));
        QUID_TRY(keys, card_.objects(CKO_PRIVATE_KEY));
        if (keys.size() != 1) {
            std::vector<std::string> labels;
            labels.reserve(keys.size());
            for (auto const key : keys) {
                labels.push_back(printable(as_text(card_.attribute(key, CKA_LABEL))));
            }
            return keys.empty() ? fail("the card has no such key")
                                : fail("the card has several keys ({}): name one, as in pkcs11:object=NAME",
                                       fmt::join(labels, ", "));
        }
        key_ = keys[0];
        return {};
    }

    Result<SecretBytes> sign(Digest const& digest) override {
        bool const is_rsa = !card_.attribute(key_, CKA_MODULUS).empty();
        // For RSA the card adds the padding, but not the name of the hash.
        auto input = or_throw(from_hex(is_rsa ? "3031300d060960864801650304020105000420" : ""));
        input.insert(input.end(), digest.bytes.begin(), digest.bytes.end());
        return card_.sign(key_, is_rsa ? CKM_RSA_PKCS : CKM_ECDSA, std::move(input));
    }

    [[nodiscard]] std::optional<SecretBytes> curve_secret() const override { return std::nullopt; }

private:
    Card card_;
    CK_OBJECT_HANDLE key_ = CK_INVALID_HANDLE;
};

} // namespace

bool names_a_card(std::string_view place) {
    return lower_case(place).starts_with("pkcs11:");
}

Result<std::vector<Certificate>> certificates_on_card(std::string const& uri) {
    Card card;
    QUID_CHECK(card.open(uri));
    QUID_TRY(objects, card.objects(CKO_CERTIFICATE));
    if (objects.empty()) {
        return fail("the card has no such certificate");
    }
    std::vector<Certificate> certificates;
    certificates.reserve(objects.size());
    for (auto const object : objects) {
        certificates.push_back({card.attribute(object, CKA_VALUE)});
    }
    return certificates;
}

Result<std::unique_ptr<HolderKey>> key_on_card(std::string const& uri, AskSecret const& ask) {
    auto key = std::make_unique<CardKey>();
    QUID_CHECK(key->open(uri, ask));
    return key;
}

} // namespace quid::cert
