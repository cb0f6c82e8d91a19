#pragma once

#include "quid/gui/widgets/form.hpp"

namespace quid::gui {

/// The daemon's settings as a dialog found them, and the request that gathers the user's changes.
struct SettingsEdit {
    api::Settings found;
    api::ChangeSettings request;
    /// The daemon has one setting for all labels.
    std::map<std::string, std::int64_t> label_caps;

    template <class T>
    Editable<T> operator()(T api::Settings::* member) {
        return {found.*member, [this, member](T const& chosen) { request.set(member, chosen); }};
    }

    Editable<Form::OptionalNumber> cap_of(std::string const& name) {
        auto const cap = found.label_caps.find(name);
        return {cap == found.label_caps.end() ? std::nullopt : std::optional(cap->second),
                [this, name](Form::OptionalNumber const& chosen) {
                    chosen ? void(label_caps[name] = *chosen) : void(label_caps.erase(name));
                    request.set(&api::Settings::label_caps, label_caps);
                }};
    }

    api::ChangeSettings const& gather(Form const& form) {
        request = api::ChangeSettings();
        label_caps = found.label_caps;
        form.commit();
        return request;
    }
};

} // namespace quid::gui
