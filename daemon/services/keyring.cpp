#include "quid/daemon/services/keyring.hpp"

#include <libsecret/secret.h>

#include <condition_variable>
#include <thread>

namespace quid::services {
namespace {

template <class T, auto Release>
struct GlibRelease {
    void operator()(T* object) const { Release(object); }
};

template <class T, auto Release = g_object_unref>
using GlibOwned = std::unique_ptr<T, GlibRelease<T, Release>>;

/// One connection to the keyring, whose calls are all cut off when its time is up.
class KeyringVisit {
public:
    KeyringVisit(std::string const& id, IfLocked if_locked, std::stop_token const& stop)
        : if_locked_(if_locked), stop_(stop, Cancel{cancel_.get()}),
          timer_([this](std::stop_token const& ended) { cancel_when_late(ended); }) {
        g_hash_table_insert(attributes_.get(), g_strdup("application"), g_strdup("quid"));
        g_hash_table_insert(attributes_.get(), g_strdup("wallet"), g_strdup(id.c_str()));
    }
    KeyringVisit(KeyringVisit const&) = delete;
    KeyringVisit& operator=(KeyringVisit const&) = delete;
    ~KeyringVisit() { g_clear_error(&error_); }

    Result<> connect() {
        bus_.reset(g_bus_get_sync(G_BUS_TYPE_SESSION, cancel_.get(), error()));
        if (bus_) {
            // Or else GLib would end the daemon when its user logs out.
            g_dbus_connection_set_exit_on_close(bus_.get(), FALSE);
            service_.reset(secret_service_open_sync(SECRET_TYPE_SERVICE, nullptr, SECRET_SERVICE_OPEN_SESSION,
                                                    cancel_.get(), error()));
        }
        return service_ ? Result<>() : failure("no keyring can be reached from here");
    }

    Result<> write(std::string const& label, std::string_view secret) {
        auto const chosen = collection(SECRET_COLLECTION_DEFAULT);
        if (!chosen) {
            return failure("the keyring has not been set up");
        }
        if (auto const passing = collection(SECRET_COLLECTION_SESSION);
            passing && path_of(*passing) == path_of(*chosen)) {
            return fail("the keyring forgets its secrets when you log out");
        }
        if (secret_collection_get_locked(chosen.get()) != FALSE) {
            QUID_CHECK(unlock(chosen.get()));
        }
        GlibOwned<SecretValue, secret_value_unref> const value(
            secret_value_new(secret.data(), static_cast<gssize>(secret.size()), "text/plain"));
        GlibOwned<SecretItem> const item(secret_item_create_sync(chosen.get(), nullptr, attributes_.get(),
                                                                 label.c_str(), value.get(), SECRET_ITEM_CREATE_REPLACE,
                                                                 cancel_.get(), error()));
        return item ? Result<>() : failure("the keyring did not take it");
    }

    Result<SecretBytes> read() {
        QUID_TRY(item, find_unlocked());
        secret_item_load_secret_sync(item.get(), cancel_.get(), error());
        GlibOwned<SecretValue, secret_value_unref> const value(secret_item_get_secret(item.get()));
        if (!value) {
            return failure("the keyring did not hand it over");
        }
        gsize size = 0;
        auto const* const text = secret_value_get(value.get(), &size);
        return SecretBytes(text, text + size);
    }

    Result<> remove(std::string const& label) {
        QUID_TRY(item, find_unlocked());
        if (GlibOwned<gchar, g_free> const given(secret_item_get_label(item.get())); !given || label != given.get()) {
            return fail("it was put there for another folder");
        }
        return secret_item_delete_sync(item.get(), cancel_.get(), error()) != FALSE
                   ? Result<>()
                   : failure("the keyring did not delete it");
    }

private:
    struct Cancel {
        GCancellable* calls;
        void operator()() const { g_cancellable_cancel(calls); }
    };

    static std::string_view path_of(SecretCollection& collection) {
        return g_dbus_proxy_get_object_path(&collection.parent);
    }

    void cancel_when_late(std::stop_token const& ended) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, ended, std::chrono::seconds(if_locked_ == IfLocked::fail ? 3 : 60),
                                               [] { return false; });
        g_cancellable_cancel(cancel_.get());
    }

    GError** error() {
        g_clear_error(&error_);
        return &error_;
    }

    [[nodiscard]] tl::unexpected<Error> failure(std::string_view what) const {
        if (g_cancellable_is_cancelled(cancel_.get()) != FALSE) {
            return fail("the keyring does not answer");
        }
        return error_ != nullptr && service_ ? fail("{} ({})", what, error_->message) : fail("{}", what);
    }

    GlibOwned<SecretCollection> collection(char const* alias) {
        return GlibOwned<SecretCollection>(
            secret_collection_for_alias_sync(service_.get(), alias, SECRET_COLLECTION_NONE, cancel_.get(), error()));
    }

    Result<> unlock(void* object) {
        GList objects{object, nullptr, nullptr};
        bool const is_unlocked =
            if_locked_ == IfLocked::ask_the_user &&
            secret_service_unlock_sync(service_.get(), &objects, cancel_.get(), nullptr, error()) > 0;
        return is_unlocked ? Result<>() : fail("the keyring is locked");
    }

    Result<GlibOwned<SecretItem>> find_unlocked() {
        // Without SECRET_SEARCH_ALL, the list has one item at most.
        GlibOwned<GList, g_list_free> const found(secret_service_search_sync(
            service_.get(), nullptr, attributes_.get(), SECRET_SEARCH_NONE, cancel_.get(), error()));
        if (!found) {
            return failure("this keyring does not have it");
        }
        GlibOwned<SecretItem> item(static_cast<SecretItem*>(found->data));
        if (secret_item_get_locked(item.get()) != FALSE) {
            QUID_CHECK(unlock(item.get()));
        }
        return item;
    }

    IfLocked if_locked_;
    GError* error_ = nullptr;
    GlibOwned<GCancellable> cancel_{g_cancellable_new()};
    GlibOwned<GHashTable, g_hash_table_unref> attributes_{
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    GlibOwned<GDBusConnection> bus_;
    GlibOwned<SecretService> service_;
    std::stop_callback<Cancel> stop_;
    std::jthread timer_;
};

/// GLib frees a part of each connection from its main loop, which the daemon does not run otherwise.
template <class Work>
auto visit_keyring(std::string const& id, IfLocked if_locked, std::stop_token const& stop, Work const& work) {
    auto outcome = [&] {
        KeyringVisit visit(id, if_locked, stop);
        return visit.connect().and_then([&] { return work(visit); });
    }();
    while (g_main_context_iteration(nullptr, FALSE) != FALSE) {
    }
    return outcome;
}

} // namespace

Result<> KeyringEntry::write(std::string const& label, std::string_view secret) const {
    return visit_keyring(id_, if_locked_, stop_, [&](KeyringVisit& visit) { return visit.write(label, secret); });
}

Result<SecretBytes> KeyringEntry::read() const {
    return visit_keyring(id_, if_locked_, stop_, [](KeyringVisit& visit) { return visit.read(); });
}

Result<> KeyringEntry::remove(std::string const& label) const {
    return visit_keyring(id_, if_locked_, stop_, [&](KeyringVisit& visit) { return visit.remove(label); });
}

} // namespace quid::services
