#pragma once

#include "quid/gui/widgets/form.hpp"

namespace quid::gui {

/// The daemon's settings as a dialog found them, and the request that gathers the user's changes.
struct SettingsEdit {
    api::Settings found;
    api::ChangeSettings request;
    /// The daemon has one setting for all labels.
    std::map<std::string, std::int64_t> label_caps;
    std::map<std::string, std::string> label_dirs;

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

    /// A text that counts only while its switch is on, and so is shown as empty while that is off.
    Editable<std::string> switched(std::string api::Settings::* member, bool api::Settings::* its_switch) {
        return {found.*its_switch ? found.*member : "", [this, member, its_switch](std::string const& chosen) {
                    request.set(member, chosen).set(its_switch, !chosen.empty());
                }};
    }

    Editable<std::string> folder_of(std::string const& name) {
        auto const folder = found.label_dirs.find(name);
        return {folder == found.label_dirs.end() ? "" : folder->second, [this, name](std::string const& chosen) {
                    chosen.empty() ? void(label_dirs.erase(name)) : void(label_dirs[name] = chosen);
                    request.set(&api::Settings::label_dirs, label_dirs);
                }};
    }

    api::ChangeSettings const& gather(Form const& form) {
        request = api::ChangeSettings();
        label_caps = found.label_caps;
        label_dirs = found.label_dirs;
        form.commit();
        return request;
    }
};

} // namespace quid::gui
