// Whatever the circuit takes, OpenSSL takes too. The authority signs every mutant, so that only its form decides.
#include "quid/base/text.hpp"
#include "trial.hpp"

#include <random>

namespace quid::test {
namespace {

using namespace std::chrono_literals;

class Mutator {
public:
    explicit Mutator(unsigned seed) : dice_(seed) {}

    std::size_t below(std::size_t bound) { return dice_() % bound; }

    /// A certificate of another shape, which is mostly valid.
    void vary(Draft& draft) {
        std::vector<std::pair<std::string, std::string>> attributes{{"O", "Example University"}};
        for (auto count = below(7); count > 0; --count) {
            attributes.emplace_back(
                pick<char const*>({"CN", "OU", "L", "emailAddress", "DC", "1.3.6.1.4.1.32473.9"}),
                pick<std::string>({"", "x", "Žemaitė", "名前", "😀", std::string(below(140), 'n')}));
        }
        std::ranges::rotate(attributes, attributes.begin() + static_cast<std::ptrdiff_t>(below(attributes.size())));
        draft.subject = der_name(attributes);
        draft.serial = der(0x02, {Bytes(1 + below(20), static_cast<std::uint8_t>(1 + below(127)))});
        draft.not_after = der_time(wall_clock() + pick<Duration>({1h, 1000 * 24h, 15'000 * 24h, 15'000 * 24h, -1h}));
        auto const other = der(0xA0, {der_id("msUPN"), der(0xA0, {der_text(0x0C, "ada@example.edu")})});
        draft.set("subjectAltName",
                  der(0x30, {der_text(0x82, std::string(below(150), 'h')), other, der(0x87, {Bytes(4)})}));
        draft.set("nsCertType", {3, 2, 7, 0x80});
        draft.set("1.3.6.1.4.1.32473.2", der(0x04, {Bytes(below(300), 0x30)}), below(10) == 0);
        std::erase_if(draft.extensions, [&](auto const&) { return below(4) == 0; });
    }

    /// Changes one field at any depth, and mends the lengths around it.
    Bytes mutate(ByteView field, int depth = 0) {
        auto const tag = field[0];
        auto contents = to_bytes(cert::contents_of(field));
        auto children = (tag & 0x20U) != 0 || tag == 0x04 ? fields_in(contents) : std::vector<Bytes>();
        if (!children.empty() && (depth == 0 || below(8) > 0)) {
            // The extensions come last, and have most of the fields.
            auto& child = children[depth == 0 && below(2) == 0 ? children.size() - 1 : below(children.size())];
            child = mutate(child, depth + 1);
            return der(tag, children);
        }
        auto const place = contents.begin() + static_cast<std::ptrdiff_t>(below(contents.size() + 1));
        switch (below(10)) {
        case 0:
            return {};
        case 1:
            return to_bytes(cert::contents_of(der(0, {to_bytes(field), to_bytes(field)})));
        case 2:
            return der(odd_byte(), {contents});
        case 3:
            contents.erase(place, contents.end());
            break;
        case 4:
            contents.insert(place, odd_byte());
            break;
        case 5:
            contents.insert(contents.begin(), {tag, 0x82, static_cast<std::uint8_t>(contents.size() >> 8U),
                                               static_cast<std::uint8_t>(contents.size())});
            return contents;
        case 6: {
            auto raw = to_bytes(field);
            raw[1] = static_cast<std::uint8_t>(raw[1] + pick({-1, 1, 2}));
            return raw;
        }
        default:
            if (place != contents.end()) {
                *place = below(2) == 0 ? odd_byte() : static_cast<std::uint8_t>(*place ^ (1U << below(8)));
            }
        }
        return der(tag, {contents});
    }

private:
    template <class T>
    T pick(std::initializer_list<T> choices) {
        return std::data(choices)[below(choices.size())];
    }

    std::uint8_t odd_byte() {
        return pick<std::uint8_t>({0,    1,    2,    3,    4,    5,    6,    0x0C, 0x13, 0x14, 0x1E, 0x30, 0x31, 0x39,
                                   0x7F, 0x80, 0x81, 0x82, 0x87, 0x88, 0xA0, 0xA3, 0xA4, 0xC0, 0xE0, 0xED, 0xF4, 0xFF});
    }

    /// None unless the bytes are whole fields.
    static std::vector<Bytes> fields_in(ByteView bytes) {
        std::vector<Bytes> fields;
        while (!bytes.empty()) {
            auto const contents = cert::contents_of(bytes);
            fields.push_back(cert::der_of(bytes[0], contents));
            if (fields.back().size() > bytes.size() ||
                !std::ranges::equal(fields.back(), bytes.first(fields.back().size()))) {
                return {};
            }
            bytes = bytes.subspan(fields.back().size());
        }
        return fields;
    }

    std::mt19937 dice_;
};

/// Saves the time of going on after a constraint has broken.
class ImpatientCircuit final : public cert::Circuit {
public:
    ImpatientCircuit() : Circuit(Purpose::checking) {}

private:
    cert::Element choose(std::string_view /*what*/, cert::Element const& honest) override {
        return first_complaint() ? throw std::domain_error("refused") : honest;
    }
};

bool takes_body(cert::Policy const& policy, Bytes const& body, Instant time) {
    try {
        return complaint_about_body(policy, body, rsa_2048, time, ImpatientCircuit()).empty();
    } catch (std::domain_error const&) {
        return false;
    }
}

bool has_organisation(X509_NAME const* name, std::string_view wanted) {
    for (int place = -1; (place = X509_NAME_get_index_by_NID(name, NID_organizationName, place)) >= 0;) {
        auto const value = as_text(cert::view_of(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(name, place))));
        if (lower_case(value) == wanted) {
            return true;
        }
    }
    return false;
}

/// Empty if OpenSSL takes it under the test's policy.
std::string complaint_of_openssl(cert::Certificate const& certificate, cert::Certificate const& authority,
                                 Instant time) {
    auto const opened = cert::open_certificate(certificate);
    if (!opened) {
        return "malformed";
    }
    auto* const holder = opened->get();
    Owned<X509_STORE, X509_STORE_free> const trusted(X509_STORE_new());
    X509_STORE_add_cert(trusted.get(), must(cert::open_certificate(authority)).get());
    Owned<X509_STORE_CTX, X509_STORE_CTX_free> const context(X509_STORE_CTX_new());
    X509_STORE_CTX_init(context.get(), trusted.get(), holder, nullptr);
    X509_STORE_CTX_set_time(context.get(), 0, std::chrono::system_clock::to_time_t(time));
    if (X509_verify_cert(context.get()) != 1) {
        ERR_clear_error();
        return X509_verify_cert_error_string(X509_STORE_CTX_get_error(context.get()));
    }
    auto const flags = X509_get_extension_flags(holder);
    auto const usage = X509_get_key_usage(holder) & (KU_DIGITAL_SIGNATURE | KU_NON_REPUDIATION | KU_KEY_CERT_SIGN);
    bool const keeps_policy = (flags & (EXFLAG_CA | EXFLAG_INVALID)) == 0 &&
                              ((flags & EXFLAG_KUSAGE) == 0 || usage == KU_DIGITAL_SIGNATURE) &&
                              has_organisation(X509_get_subject_name(holder), "example university");
    return keeps_policy ? "" : "against the policy";
}

} // namespace

TEST_CASE("The circuit takes no generated or mutated certificate that OpenSSL refuses") {
    auto const* const asked = std::getenv("QUID_MUTANTS");
    auto const count = static_cast<unsigned>(must(parse_integer(asked != nullptr ? asked : "3000", 100, INT32_MAX)));
    TestAuthority const authority(TestKey::numbered(p_256, 0), "Staff");
    auto const policy = authority.policy("[subject]\nO = { is = 'Example University' }");
    auto const usual = authority.draft(TestKey::numbered(rsa_2048, 1));
    std::size_t taken = 0;
    std::size_t refused_by_openssl = 0;
    for (unsigned seed = 0; seed < count; ++seed) {
        Mutator mutator(seed);
        auto draft = usual;
        if (seed % 2 == 0) {
            mutator.vary(draft);
        }
        auto const body = seed % 8 == 0 ? draft.body() : mutator.mutate(draft.body());
        if (body.size() > cert::longest_body(policy.form, rsa_2048)) {
            continue;
        }
        auto const now = wall_clock();
        auto const theirs = complaint_of_openssl(authority.sign(body), authority.certificate(), now);
        bool const is_taken = takes_body(policy, body, now);
        CAPTURE(seed, theirs, to_hex(body));
        CHECK((!is_taken || theirs.empty()));
        taken += is_taken ? 1 : 0;
        refused_by_openssl += theirs.empty() ? 0 : 1;
    }
    // Or the comparison would say little.
    CAPTURE(taken, refused_by_openssl);
    CHECK(taken > count / 8);
    CHECK(refused_by_openssl > count / 3);
}

TEST_CASE("The circuit and OpenSSL agree on which short texts are UTF-8") {
    TestAuthority const authority(TestKey::numbered(p_256, 0), "Staff");
    auto const policy =
        authority.policy("[limits]\nbytes = 300\nsubject-bytes = 64\nattributes = 2\nextensions = 1\nnames = 1");
    auto draft = authority.draft(TestKey::numbered(p_256, 1));
    draft.extensions.clear();
    for (int const lead :
         {0x7F, 0x80, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xED, 0xEF, 0xF0, 0xF1, 0xF4, 0xF5, 0xF8}) {
        for (int const second : {0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC2}) {
            for (std::size_t size = 1; size <= 4; ++size) {
                std::string text{static_cast<char>(lead), static_cast<char>(second), '\x80', '\xBF'};
                draft.subject = der_name({{"O", "Example University"}, {"CN", text.substr(0, size)}});
                CAPTURE(lead, second, size);
                CHECK(complaint_about_body(policy, draft.body(), p_256).empty() ==
                      complaint_of_openssl(authority.sign(draft), authority.certificate(), wall_clock()).empty());
            }
        }
    }
}

} // namespace quid::test
