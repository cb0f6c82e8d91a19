#include "quid/daemon/services/evidence_ration.hpp"

namespace quid::services {
namespace {

std::string ration_key(arbiter::Sender const& sender) {
    return std::string(as_text(sender.contract.bytes)) + (sender.is_buyer ? 'b' : 's');
}

} // namespace

EvidenceRation::EvidenceRation(std::size_t burst, Duration interval) : interval_(interval), debts_(cost_of(burst)) {}

TimeRation::Clock::duration EvidenceRation::cost_of(std::size_t bytes) const {
    return TimeRation::Clock::duration(interval_) / (1 << 20) * static_cast<std::int64_t>(bytes);
}

bool EvidenceRation::allows(arbiter::Sender const& sender) {
    return debts_.allows(TimeRation::Clock::now(), ration_key(sender));
}

void EvidenceRation::charge(arbiter::Sender const& sender, std::size_t bytes) {
    debts_.charge(TimeRation::Clock::now(), ration_key(sender), cost_of(bytes));
}

void EvidenceRation::forgive(arbiter::Sender const& sender) {
    debts_.forgive(ration_key(sender));
}

std::uint64_t EvidenceRation::begin_upload(arbiter::Sender const& sender) {
    std::scoped_lock const lock(mutex_);
    newest_[ration_key(sender)] = ++uploads_;
    return uploads_;
}

bool EvidenceRation::is_newest(arbiter::Sender const& sender, std::uint64_t upload) {
    std::scoped_lock const lock(mutex_);
    auto const newest = newest_.find(ration_key(sender));
    return newest != newest_.end() && newest->second == upload;
}

void EvidenceRation::end_upload(arbiter::Sender const& sender, std::uint64_t upload) {
    std::scoped_lock const lock(mutex_);
    if (auto const newest = newest_.find(ration_key(sender)); newest != newest_.end() && newest->second == upload) {
        newest_.erase(newest);
    }
}

} // namespace quid::services
