#include "quid/daemon/rpc/schema/daemon.hpp"

#include <nlohmann/json.hpp>

namespace quid::api {
namespace {

/// Whether the value is for a setting that Quid lacks. It may only repeat what session-get says.
bool repeats_lacking_setting(rpc::Value const& value) {
    static auto const lacking = [] {
        rpc::Json json;
        write_value(rpc::Slot(json), LackingSettings());
        return json;
    }();
    auto const fixed = lacking.find(value.name());
    if (fixed != lacking.end() && (fixed->is_boolean() ? value.flag() : value.json() != *fixed)) {
        value.refuse("is not supported by Quid");
    }
    return fixed != lacking.end();
}

} // namespace

void GetSettings::write_reply(rpc::Slot slot, DaemonFacts const& facts) const {
    write_value(slot, facts);
    if (!fields) {
        return;
    }
    auto const all = std::exchange(slot.json(), rpc::Json::object());
    for (auto const& key : *fields) {
        if (all.contains(key) && !slot.json().contains(key)) {
            slot.json()[key] = all[key];
        }
    }
}

void ChangeSettings::note(Setting const& setting) {
    if (std::ranges::count(changed_, &setting) == 0) {
        changed_.push_back(&setting);
    }
}

void ChangeSettings::set(Setting const& setting, rpc::Value const& value) {
    if (setting.its_switch != nullptr && value.is_null()) {
        set(setting.its_switch, false);
        return;
    }
    setting.write(values_, value);
    note(setting);
}

std::vector<Setting const*> ChangeSettings::apply_to(Settings& settings) const {
    for (auto const* const setting : changed_) {
        std::visit([&](auto member) { settings.*member = values_.*member; }, setting->member);
    }
    return switch_limits_on(settings, changed_);
}

void ChangeSettings::write_to(rpc::Slot slot) const {
    slot.set_empty_object();
    for (auto const* const setting : changed_) {
        slot[setting->name].json() = setting->read(values_);
    }
}

void ChangeSettings::read_from(rpc::Value const& value) {
    for (auto const& member : value.members()) {
        if (repeats_lacking_setting(member)) {
            continue;
        }
        auto const* const setting = or_throw(find_setting(member.name()));
        if (setting->is_file_only()) {
            member.refuse("cannot be changed while the daemon runs: edit settings.toml and restart it");
        }
        auto const before =
            std::ranges::count(changed_, setting) > 0 ? std::optional(setting->read(values_)) : std::nullopt;
        set(*setting, member);
        if (before && *before != setting->read(values_)) {
            member.refuse("is set twice, to different values");
        }
    }
}

} // namespace quid::api
