// Valgrind cannot run AVX-512. So this steps through the processor's own kernel, one instruction at a time.
#include "quid/tests/support/catch.hpp"
#include "quid/zkp/math/montgomery.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <csignal>
#include <functional>
#include <set>

namespace quid::zkp::test {
namespace {

constexpr std::size_t table_entries = 32;
constexpr std::size_t watched_bytes = 64 << 10;
constexpr greg_t trap_flag = 0x100;

/// The address of each instruction that ran, and of each access to the watched memory.
using Trace = std::vector<std::uintptr_t>;

struct Stepping {
    Word* memory = nullptr;
    Trace trace;
    bool volatile is_on = false;
};
Stepping stepping; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): a signal's handler has no other way.

/// An access faults, is noted, and is allowed for that one instruction.
void on_step(int signal, siginfo_t* info, void* context) {
    auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    bool const is_access = signal == SIGSEGV;
    if (stepping.trace.size() == stepping.trace.capacity()) {
        std::abort();
    }
    stepping.trace.push_back(is_access ? reinterpret_cast<std::uintptr_t>(info->si_addr) : registers[REG_RIP]);
    ::mprotect(stepping.memory, watched_bytes, is_access || !stepping.is_on ? PROT_READ | PROT_WRITE : PROT_NONE);
    registers[REG_EFL] = stepping.is_on ? registers[REG_EFL] | trap_flag : registers[REG_EFL] & ~trap_flag;
}

class Stepper {
public:
    Stepper() {
        stepping.memory = static_cast<Word*>(
            ::mmap(nullptr, watched_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        struct sigaction action{};
        action.sa_sigaction = on_step;
        action.sa_flags = SA_SIGINFO;
        ::sigaction(SIGTRAP, &action, &former_trap_);
        ::sigaction(SIGSEGV, &action, &former_fault_);
    }
    Stepper(Stepper const&) = delete;
    Stepper& operator=(Stepper const&) = delete;
    ~Stepper() {
        ::sigaction(SIGTRAP, &former_trap_, nullptr);
        ::sigaction(SIGSEGV, &former_fault_, nullptr);
        ::munmap(stepping.memory, watched_bytes);
    }

    [[gnu::noinline]] static Trace trace_of(std::function<void()> const& work) {
        stepping.trace.clear();
        stepping.trace.reserve(1 << 20);
        stepping.is_on = true;
        std::ignore = std::raise(SIGTRAP);
        work();
        stepping.is_on = false;
        return stepping.trace;
    }

private:
    struct sigaction former_trap_{};
    struct sigaction former_fault_{};
};

/// One step of an exponentiation: `product` is multiplied by the table's entry for a secret digit.
using Step = std::function<void(Word* product, Word* entry, Word const* table, std::size_t digit)>;

/// How many traces there are among steps with the smallest, the largest and random values.
std::size_t different_traces(Montgomery const& field, Integer const& modulus, Step const& step) {
    Stepper const stepper;
    auto* const table = stepping.memory;
    auto* const product = table + table_entries * field.words();
    std::set<Trace> traces;
    std::size_t digit = 0;
    std::function<void()> const work = [&] { step(product, product + field.words(), table, digit); };
    work(); // The loader finds each function at its first call.
    for (auto const& value : {Integer(0), Integer(1), modulus - 1, Integer::random_below(modulus)}) {
        for (std::size_t entry = 0; entry <= table_entries; ++entry) {
            std::ranges::copy(field.load(value), table + entry * field.words());
        }
        traces.insert(Stepper::trace_of(work));
        digit = (digit + table_entries - 1) % table_entries;
    }
    REQUIRE(traces.begin()->size() > field.words());
    return traces.size();
}

} // namespace

TEST_CASE("The kernel runs the same instructions on the same addresses, whatever its operands") {
    // The halves of a bank's key, the whole, and its square.
    auto const bits = GENERATE(as<std::size_t>(), 1536, 3072, 6144);
    auto const modulus = Integer::power_of_two(bits) - 1;
    auto const field = Montgomery::make_ifma(modulus);
    if (!field) {
        WARN("This processor has no AVX-512 IFMA, so its kernel is the one that Valgrind checks");
        return;
    }
    CHECK(different_traces(*field, modulus, [&](Word* product, Word* entry, Word const* table, std::size_t digit) {
              field->select(entry, table, table_entries, digit);
              field->multiply(product, product, entry);
          }) == 1);
}

TEST_CASE("Stepping sees a secret that chooses an address or a branch") {
    auto const modulus = Integer::power_of_two(512) - 1;
    auto const field = Montgomery::make(modulus);
    CHECK(different_traces(*field, modulus, [&](Word* product, Word*, Word const* table, std::size_t digit) {
              field->multiply(product, product, table + digit * field->words());
          }) == 4);
    CHECK(different_traces(*field, modulus, [&](Word* product, Word* entry, Word const* table, std::size_t digit) {
              field->select(entry, table, table_entries, digit);
              if (digit != 0) {
                  field->multiply(product, product, entry);
              }
          }) == 2);
}

} // namespace quid::zkp::test
