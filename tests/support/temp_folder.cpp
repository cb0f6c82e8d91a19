#include "quid/tests/support/temp_folder.hpp"

#include <cstdlib>
#include <stdexcept>

namespace quid::test {

TempFolder::TempFolder() {
    auto pattern = (std::filesystem::temp_directory_path() / "quid-test-XXXXXX").string();
    if (::mkdtemp(pattern.data()) == nullptr) {
        throw std::runtime_error("cannot create a temporary folder");
    }
    path_ = pattern;
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

} // namespace quid::test
