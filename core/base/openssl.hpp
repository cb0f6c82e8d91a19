// Ownership and error checks for OpenSSL's C objects.
#pragma once

#include <memory>
#include <stdexcept>

namespace quid {

template <auto Free>
struct FreeWith {
    void operator()(auto* object) const { Free(object); }
};

template <class T, auto Free>
using Owned = std::unique_ptr<T, FreeWith<Free>>;

/// For calls that fail only when memory or the library is broken, never on input.
inline void check_openssl(int status) {
    if (status <= 0) {
        throw std::runtime_error("an OpenSSL call failed");
    }
}

template <class T>
T* check_openssl(T* object) {
    check_openssl(object != nullptr ? 1 : 0);
    return object;
}

} // namespace quid
