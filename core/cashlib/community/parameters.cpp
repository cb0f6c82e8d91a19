#include "quid/cashlib/community/parameters.hpp"

#include <bit>

namespace quid {
namespace {

/// Stands where the first layout has the version, which counts from 1.
constexpr std::uint32_t later_layout_follows = 0;
constexpr FormatVersion layout_with_price = 2;
constexpr FormatVersion layout_with_admission = 3;

bool fits_first_layout(community::Parameters const& parameters) {
    return parameters.version != later_layout_follows && parameters.standard_price == Price::standard &&
           !parameters.admission;
}

} // namespace

void Codec<community::Parameters>::write(Writer& out, community::Parameters const& parameters) {
    std::apply(
        [&](auto const& root_key, auto const&... rest) {
            if (fits_first_layout(parameters)) {
                out.write(root_key, rest...);
            } else if (parameters.admission) {
                out.write(root_key, later_layout_follows, layout_with_admission, rest..., parameters.standard_price,
                          *parameters.admission);
            } else {
                out.write(root_key, later_layout_follows, layout_with_price, rest..., parameters.standard_price);
            }
        },
        community::Parameters::fields(parameters));
}

community::Parameters Codec<community::Parameters>::read(Reader& in) {
    community::Parameters parameters;
    parameters.root_key = in.read<VerifyingKey>();
    parameters.version = in.read<std::uint32_t>();
    bool const is_later = parameters.version == later_layout_follows;
    auto const layout = is_later ? in.read_version() : FormatVersion{1};
    if (is_later) {
        if (layout != layout_with_price && layout != layout_with_admission) {
            refuse_version(layout, layout_with_admission);
        }
        parameters.version = in.read<std::uint32_t>();
    }
    std::apply([&]<class... Field>(VerifyingKey& /*root_key*/, std::uint32_t& /*version*/,
                                   Field&... field) { ((field = in.read<Field>()), ...); },
               community::Parameters::fields(parameters));
    if (is_later) {
        parameters.standard_price = in.read<Price>();
        if (layout == layout_with_admission) {
            parameters.admission = in.read<Digest>();
        }
        if (fits_first_layout(parameters)) {
            throw DecodeError("parameters are in a longer layout than they need");
        }
    }
    return parameters;
}

} // namespace quid

namespace quid::community {

Result<> check_windows(DisputeWindows const& windows) {
    for (auto const window : {windows.claim, windows.complaint}) {
        if (window < std::chrono::seconds(1) || window > std::chrono::days(30)) {
            return fail("the claim and complaint windows must lie between 1 second and 30 days");
        }
    }
    return {};
}

Result<> check_standard_price(Price price) {
    // Outside these, ordinary purchases do not suit the coins that wallets keep in stock. They would make change, which
    // tells the bank who is buying.
    constexpr Price lowest{256};
    constexpr Price highest{8192};
    if (price < lowest || price > highest) {
        return fail("the standard price must lie between {} and {} credits per GiB", count(lowest), count(highest));
    }
    return {};
}

Result<> Schedule::check() const {
    for (auto const period : {ledger_period, key_lifetime}) {
        if (period < std::chrono::seconds(1) || period > std::chrono::days(3650)) {
            return fail("the ledger's period and the keys' lifetime must lie between 1 second and 3650 days");
        }
    }
    return {};
}

CommunityId Parameters::id() const {
    return hash_of<CommunityId>("quid community", root_key);
}

ecash::BankKey const* Parameters::key(ecash::KeyId const& wanted) const {
    auto const found = std::ranges::find(bank_keys, wanted, ecash::id_of);
    return found == bank_keys.end() ? nullptr : &*found;
}

Result<ecash::BankKey const*> Parameters::key_for(ecash::PurseShape const& shape) const {
    if (std::ranges::find(purse_sizes, shape.size) == purse_sizes.end()) {
        return fail("the community has no purses of {} coins", shape.size);
    }
    if (shape.denomination > largest_denomination ||
        !std::has_single_bit(static_cast<std::uint64_t>(shape.denomination))) {
        return fail("the community has no coins of {} credits", shape.denomination);
    }
    if (auto const* const found = key(shape.key)) {
        return found;
    }
    return fail("the community has no such bank key");
}

Result<> Parameters::check() const {
    // A wallet keeps a row for each coin.
    constexpr std::uint16_t largest_purse = 1024;
    QUID_CHECK(check_windows(windows));
    QUID_CHECK(schedule.check());
    QUID_CHECK(check_standard_price(standard_price));
    QUID_CHECK(clean_url(bank.url));
    QUID_CHECK(clean_url(arbiter.server.url));
    if (bank_keys.empty() || purse_sizes.empty() || purse_sizes.front() != 1 || purse_sizes.back() > largest_purse ||
        !std::ranges::is_sorted(purse_sizes) ||
        !std::has_single_bit(static_cast<std::uint64_t>(largest_denomination))) {
        return fail("the community's parameters list no usable purses");
    }
    return {};
}

Result<> Charter::add(Signed<Parameters> const& next) {
    if (next.value.id() != id_ || !primitives_->verify(next.value.root_key, next)) {
        return fail("the bank at this address belongs to another community");
    }
    if (next.value.version != version() + 1) {
        return fail("the bank sent its parameters out of order");
    }
    QUID_CHECK(next.value.check());
    versions_.push_back(next.value);
    digests_.push_back(hash_of("quid charter", digests_.empty() ? Digest{} : digests_.back(), next.value));
    for (auto const& listed : next.value.bank_keys) {
        if (auto const id = ecash::id_of(listed); std::ranges::count(keys_, id, &KnownKey::id) == 0) {
            keys_.push_back({id, version()});
        }
    }
    return {};
}

ecash::BankKey const* Charter::key(ecash::KeyId const& wanted) const {
    auto const found = std::ranges::find(keys_, wanted, &KnownKey::id);
    return found == keys_.end() ? nullptr : versions_[found->first_version - 1].key(wanted);
}

Result<Parameters const*> Charter::parameters_for(ecash::PurseShape const& shape) const {
    auto const found = std::find_if(versions_.rbegin(), versions_.rend(),
                                    [&](Parameters const& version) { return version.key_for(shape).has_value(); });
    if (found == versions_.rend()) {
        return fail("the bank lists a purse that the community's parameters do not allow");
    }
    return &*found;
}

KeyEra const& Charter::era_of(ecash::KeyId const& key) const {
    auto const place = std::ranges::find(keys_, key, &KnownKey::id) - keys_.begin();
    return versions_[keys_.at(place).first_version - 1].era;
}

std::optional<Instant> Charter::retired_at(ecash::KeyId const& key) const {
    auto const known = std::ranges::find(keys_, key, &KnownKey::id);
    return keys_.end() - known > 2 ? std::optional(era_of(known[2].id).since) : std::nullopt;
}

std::vector<ecash::KeyId> Charter::keys_up_to(std::uint32_t newest) const {
    std::vector<ecash::KeyId> ids;
    for (auto const& known : keys_) {
        if (known.first_version <= newest) {
            ids.push_back(known.id);
        }
    }
    return ids;
}

Result<Parameters const*> Charter::at(std::uint32_t wanted) const {
    if (wanted == 0 || wanted > version()) {
        return fail("version {} of the community's parameters is unknown", wanted);
    }
    return &versions_[wanted - 1];
}

bool Charter::may_trade_under(std::uint32_t wanted) const {
    auto const parameters = at(wanted);
    return parameters && encode((*parameters)->windows) == encode(current().windows);
}

Result<ecash::BankKey const*> Charter::key_for(ecash::CoinTerms const& terms) const {
    if (terms.community != id_) {
        return fail("the coin is another community's");
    }
    if (terms.index >= terms.shape.size) {
        return fail("the coin lies past the end of its purse");
    }
    QUID_TRY(parameters, at(terms.parameters_version));
    return parameters->key_for(terms.shape);
}

} // namespace quid::community
