// The program quid-prover, as a child process. docs/certificate-proofs.md has what is sent to it.
#pragma once

#include "quid/base/files.hpp"
#include "quid/certificates/circuit/circuit.hpp"

#include <stop_token>

namespace quid::cert {

/// Every error is transient. The child ends with this object, or with this process.
class ProverProcess {
public:
    ProverProcess(ProverProcess const&) = delete;
    ProverProcess& operator=(ProverProcess const&) = delete;
    ~ProverProcess();

    [[nodiscard]] static Result<std::filesystem::path> find_program();

    /// It does not look at whether the values meet the constraints. `circuit` is freed as soon as it is sent.
    [[nodiscard]] static Result<Bytes> prove(std::unique_ptr<Circuit> circuit, std::stop_token const& stop = {});

    /// It uses one thread.
    [[nodiscard]] static Result<std::unique_ptr<ProverProcess>> start_verifier(ConstraintSystem const& system);
    /// Whether the proof is right, and is about exactly these values.
    [[nodiscard]] Result<bool> verify(std::vector<Element> const& shown, ByteView proof, std::stop_token const& stop);

private:
    ProverProcess(Descriptor socket, int id) : socket_(std::move(socket)), id_(id) {}

    [[nodiscard]] static Result<std::unique_ptr<ProverProcess>> start(std::string job, ConstraintSystem const& system);
    [[nodiscard]] Result<> send_list(std::size_t count, ByteView items);
    [[nodiscard]] Result<> send_elements(std::span<Element const> elements);
    [[nodiscard]] Result<> receive(MutableByteView bytes, std::stop_token const& stop);
    /// Waits for its end.
    [[nodiscard]] tl::unexpected<Error> failure();

    Descriptor socket_;
    /// Zero once it has ended.
    int id_;
};

} // namespace quid::cert
