#include "quid/base/result.hpp"

#include <system_error>

namespace quid {

Error error_of(std::exception const& exception) {
    auto const* const failure = dynamic_cast<Failure const*>(&exception);
    bool const may_pass = (failure != nullptr && failure->kind == ErrorKind::try_again) ||
                          dynamic_cast<std::system_error const*>(&exception) != nullptr ||
                          dynamic_cast<std::bad_alloc const*>(&exception) != nullptr;
    return {exception.what(), may_pass ? ErrorKind::try_again : ErrorKind::ours};
}

} // namespace quid
