#include "quid/cashlib/primitives/cl_signature.hpp"

#include "generated/programs.hpp"
#include "quid/zkp/math/generate.hpp"

namespace quid::primitives {
namespace {

zkp::Source const cl_issue_source{"cl_issue.zkp", std::string(programs::cl_issue)};
zkp::Source const cl_show_source{"cl_show.zkp", std::string(programs::cl_show)};

Result<zkp::Program> cl_key_program(zkp::Group const& group) {
    return zkp::Program::compile({"cl_key.zkp", std::string(programs::cl_key)}, {{"Q", group}},
                                 {{"n", group.generators().size() - 2}, {"modulusBits", group.modulus().bits()}});
}

/// A commitment binds a message only modulo the order. Without this, one that was signed as m could be shown as m + q.
Result<> check_cl_message(Integer const& message) {
    if (message < 0 || message >= *Opening::group().order()) {
        return fail("a message must lie between 0 and the order of P-256");
    }
    return {};
}

} // namespace

Opening Opening::of(Integer message) {
    return {std::move(message), group().random_exponent()};
}

Element Opening::commitment() const {
    auto const bits = group().order()->bits();
    return group().product({{group().generator(0), message, bits}, {group().generator(1), blinder, bits}});
}

zkp::Group const& Opening::group() {
    static auto const curve = zkp::Group::p256({"quid commitment g", "quid commitment h"});
    return curve;
}

PublicView public_view(HolderView const& messages) {
    PublicView view;
    for (auto const& message : messages) {
        if (auto const* opening = std::get_if<Opening>(&message)) {
            view.emplace_back(opening->commitment());
        } else {
            view.emplace_back(std::get<Integer>(message));
        }
    }
    return view;
}

ClKeyPair generate_cl_key(std::size_t messages, std::size_t modulus_bits, zkp::SearchProgress const& progress) {
    if (messages == 0 || messages > cl_max_messages) {
        throw std::invalid_argument(fmt::format("a CL key signs 1 to {} messages", cl_max_messages));
    }
    auto const made = zkp::generate_rsa_group(modulus_bits, 1, progress);
    auto const& h = made.group.generator(0);
    std::vector<Element> bases;
    zkp::Values logarithms;
    for (std::size_t i = 0; i <= messages; ++i) {
        auto const logarithm = made.group.random_exponent();
        bases.push_back(h.pow_secret(logarithm, modulus_bits + 128));
        logarithms.set(i == 0 ? "z" : zkp::subscripted("r", i), logarithm);
    }
    bases.push_back(h);
    auto const program = or_throw(cl_key_program(made.group.with_generators(bases)));
    ClPublicKey key{made.group.modulus(), {}, or_throw(program.prove(logarithms, {})).proof};
    std::ranges::transform(bases, std::back_inserter(key.bases), &Element::number);
    return {std::move(key), {made.p, made.q}};
}

Result<ClKey> ClKey::check(ClPublicKey const& key, std::size_t least_modulus_bits) {
    if (key.modulus.bits() < least_modulus_bits) {
        return fail("the CL key has {} bits, and needs {}", key.modulus.bits(), least_modulus_bits);
    }
    if (key.bases.size() < 3 || key.bases.size() > cl_max_messages + 2) {
        return fail("a CL key signs 1 to {} messages", cl_max_messages);
    }
    QUID_TRY(group, zkp::Group::rsa(key.modulus, key.bases));
    QUID_TRY(program, cl_key_program(group));
    QUID_CHECK(program.verify({}, key.proof, {}));
    return ClKey(group);
}

/// The programs hide their first messages, so the key's bases are put in that order.
struct ClKey::Arrangement {
    /// For each place in a program, the message's place in the key.
    std::vector<std::size_t> order;
    std::size_t hidden;
    zkp::Group group;
    zkp::Values values;
};

Result<ClKey::Arrangement> ClKey::arrange(PublicView const& messages) const {
    if (messages.size() != message_count()) {
        return fail("the key signs {} messages, not {}", message_count(), messages.size());
    }
    std::vector<std::size_t> order;
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < messages.size(); ++i) {
        auto const* message = std::get_if<Integer>(&messages[i]);
        QUID_CHECK(message != nullptr ? check_cl_message(*message) : Result<>());
        (message != nullptr ? open : order).push_back(i);
    }
    auto const hidden = order.size();
    order.insert(order.end(), open.begin(), open.end());

    std::vector<Element> bases{group_.generators().front()};
    zkp::Values values;
    for (auto const i : order) {
        values.set(bases.size() <= hidden ? "c" : "x", bases.size(), messages[i]);
        bases.push_back(group_.generator(1 + i));
    }
    bases.push_back(group_.generators().back());
    return Arrangement{std::move(order), hidden, group_.with_generators(bases), std::move(values)};
}

Result<ClKey::Arrangement> ClKey::arrange(HolderView const& messages) const {
    QUID_TRY(arranged, arrange(public_view(messages)));
    for (std::size_t place = 1; place <= arranged.hidden; ++place) {
        auto const& opening = std::get<Opening>(messages[arranged.order[place - 1]]);
        QUID_CHECK(check_cl_message(opening.message));
        arranged.values.set("x", place, opening.message).set("r", place, opening.blinder);
    }
    return std::move(arranged);
}

Result<zkp::Program> ClKey::program(zkp::Source const& source, Arrangement const& arranged,
                                    zkp::Group const& group) const {
    return programs_->compile(
        source, {{"G", Opening::group()}, {"Q", group}},
        {{"n", message_count()}, {"hidden", arranged.hidden}, {"modulusBits", group.modulus().bits()}});
}

Result<zkp::Program> ClKey::request_program(Arrangement const& arranged) const {
    auto bases = arranged.group.generators();
    bases.erase(bases.begin() + 1 + static_cast<std::ptrdiff_t>(arranged.hidden), bases.end() - 1);
    return program({"cl_request.zkp", std::string(programs::cl_request)}, arranged, group_.with_generators(bases));
}

Result<ClRequest> ClKey::request(HolderView const& messages, ByteView context) const {
    QUID_TRY(arranged, arrange(messages));
    QUID_TRY(asking, request_program(arranged));
    QUID_TRY(proved, asking.prove(arranged.values, context, zkp::SelfCheck::off));
    return ClRequest{proved.proof, proved.values.integer("v")};
}

Result<Element> ClKey::check_request(PublicView const& messages, zkp::Proof const& request, ByteView context) const {
    QUID_TRY(arranged, arrange(messages));
    QUID_TRY(asking, request_program(arranged));
    QUID_TRY(carried, asking.verify(arranged.values, request, context));
    return carried.element("U");
}

Result<ClAnswer> ClKey::sign(ClSecretKey const& secret, PublicView const& messages, zkp::Proof const& request,
                             ByteView context) const {
    QUID_TRY(hidden, check_request(messages, request, context));
    QUID_TRY(arranged, arrange(messages));
    QUID_TRY(factored, arranged.group.with_factors(secret.p, secret.q));
    QUID_TRY(issuing, program(cl_issue_source, arranged, factored));
    QUID_TRY(proved, issuing.prove(arranged.values.set("U", hidden), context, zkp::SelfCheck::off));
    return ClAnswer{proved.values.integer("e"), proved.values.integer("v"), proved.proof};
}

Result<ClSignature> ClKey::accept(HolderView const& messages, ClRequest const& request, ClAnswer const& answer,
                                  ByteView context) const {
    QUID_TRY(hidden, check_request(public_view(messages), request.proof, context));
    QUID_TRY(arranged, arrange(messages));
    QUID_TRY(issuing, program(cl_issue_source, arranged, arranged.group));
    QUID_TRY(issued, issuing.verify(arranged.values.set("U", hidden).set("e", answer.e).set("v", answer.v),
                                    answer.proof, context));
    if (!zkp::is_prime(answer.e)) {
        return fail("the signature's exponent is not prime");
    }
    return ClSignature{issued.element("A").number(), answer.e, answer.v + request.blinder};
}

Result<zkp::Proof> ClKey::show(ClSignature const& signature, HolderView const& messages, ByteView context) const {
    QUID_TRY(arranged, arrange(messages));
    QUID_TRY(showing, program(cl_show_source, arranged, arranged.group));
    arranged.values.merge(
        {{"A", signature.a}, {"eprime", signature.e - Integer::power_of_two(519)}, {"v", signature.v}});
    QUID_TRY(proved, showing.prove(arranged.values, context));
    return proved.proof;
}

Result<> ClKey::verify(PublicView const& messages, zkp::Proof const& proof, ByteView context) const {
    QUID_TRY(arranged, arrange(messages));
    QUID_TRY(showing, program(cl_show_source, arranged, arranged.group));
    QUID_CHECK(showing.verify(arranged.values, proof, context));
    return {};
}

} // namespace quid::primitives
