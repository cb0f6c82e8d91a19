"""The proof blocks of the six programs, under the names that those use.

The equations are written out and not compiled from the text, so that they also check Quid's compiler.
Each function takes valid elements, and returns those that its proof carries.
"""

from collections.abc import Callable, Sequence

from .bank_key import BankKey
from .p256 import G, f, g, gprime, h, h1, h2
from .sigma import EXPONENT, Powers, Proof, Responses, Statement
from .source import program_id


def verify_coin(data: bytes, context: bytes, Q: BankKey, *, J: int, W: int, d: int, payee: int) -> list[bytes]:
    proof = Proof(data, [Q, *[G] * 6])
    Aprime, y, B, C, D, S, T = proof.carried
    Z, R_1, R_2, R_3, R_4, R_5, H = Q.generators
    exponents = ["x1", "x2", "ry", "rB", "rC", "rD", "alpha", "gammaC", "beta", "gammaD"]

    def signature(z: Responses, c: int) -> Powers:
        signed = [(R_1, z["sk"]), (R_2, z["s"]), (R_3, z["t"]), (R_4, c * W), (R_5, c * d)]
        return [(Z, -c), (Aprime, z["eprime"] + c * 2**519), *signed, (H, z["vprime"])]

    statement = Statement(
        program_id("coin", [G.id(5), Q.id()]),
        context,
        given=[J, payee, Aprime, y, B, C, D, S, T, W, d],
        secrets={"eprime": 120, "sk": 257, "s": 257, "t": 257, "vprime": 3721, **dict.fromkeys(exponents, EXPONENT)},
        equations=[
            (Q, signature),
            (G, lambda z, c: [(y, -c), (h1, z["x1"]), (h2, z["x2"]), (f, z["ry"])]),
            (G, lambda z, c: [(B, -c), (g, z["sk"]), (h, z["rB"])]),
            (G, lambda z, c: [(C, -c), (g, z["s"]), (h, z["rC"])]),
            (G, lambda z, c: [(D, -c), (g, z["t"]), (h, z["rD"])]),
            (G, lambda z, c: [(g, J * z["alpha"] - c), (C, z["alpha"]), (h, z["gammaC"])]),
            (G, lambda z, c: [(g, J * z["beta"] - c), (D, z["beta"]), (h, z["gammaD"])]),
            (G, lambda z, c: [(S, -c), (g, z["alpha"] + z["x1"])]),
            (G, lambda z, c: [(T, -c), (g, z["sk"] + payee * z["beta"] + z["x2"])]),
        ],
    )
    proof.verify(statement)
    return proof.carried


def verify_pass(data: bytes, context: bytes, Q: BankKey, *, scope: bytes, day: int) -> list[bytes]:
    proof = Proof(data, [Q, G])
    Aprime, pseudonym = proof.carried
    Z, R_1, _, _, _, R_5, H = Q.generators

    def signature(z: Responses, c: int) -> Powers:
        return [(Z, -c), (Aprime, z["eprime"] + c * 2**519), (R_1, z["sk"]), (R_5, c * day), (H, z["vprime"])]

    statement = Statement(
        program_id("pass", [G.id(1), Q.id()]),
        context,
        given=[scope, Aprime, pseudonym, day],
        secrets={"eprime": 120, "sk": 256, "vprime": 3721},
        equations=[(Q, signature), (G, lambda z, c: [(pseudonym, -c), (scope, z["sk"])])],
    )
    proof.verify(statement)
    return proof.carried


def verify_unrevoked(data: bytes, context: bytes, *, B: bytes, pk: Sequence[bytes]) -> list[bytes]:
    n = len(pk)
    # No carried element is the identity, which is the check `C_i != 1`.
    proof = Proof(data, [G] * n)
    C = proof.carried

    def opening(i: int) -> Callable[[Responses, int], Powers]:
        return lambda z, _: [(B, z[f"rho_{i}"]), (g, -z[f"mu_{i}"]), (h, -z[f"nu_{i}"])]

    def difference(i: int) -> Callable[[Responses, int], Powers]:
        return lambda z, c: [(C[i], -c), (g, z[f"mu_{i}"]), (pk[i], -z[f"rho_{i}"])]

    statement = Statement(
        program_id("unrevoked", [G.id(2)], n=n),
        context,
        given=[*pk, B, *C],
        secrets={f"{name}_{i}": EXPONENT for i in range(n) for name in ("rho", "mu", "nu")},
        equations=[(G, equation(i)) for equation in (opening, difference) for i in range(n)],
    )
    proof.verify(statement)
    return proof.carried


def verify_escrow(data: bytes, context: bytes, *, A1: bytes, A2: bytes, y: bytes) -> list[bytes]:
    proof = Proof(data, [G] * 4)
    U, Uprime, E1, E2 = proof.carried
    statement = Statement(
        program_id("escrow", [G.id(6)]),
        context,
        given=[A1, A2, y, U, Uprime, E1, E2],
        secrets=dict.fromkeys(["k", "x1", "x2", "ry"], EXPONENT),
        equations=[
            (G, lambda z, c: [(U, -c), (g, z["k"])]),
            (G, lambda z, c: [(Uprime, -c), (gprime, z["k"])]),
            (G, lambda z, c: [(E1, -c), (g, z["x1"]), (A1, z["k"])]),
            (G, lambda z, c: [(E2, -c), (g, z["x2"]), (A2, z["k"])]),
            (G, lambda z, c: [(y, -c), (h1, z["x1"]), (h2, z["x2"]), (f, z["ry"])]),
        ],
    )
    proof.verify(statement)
    return proof.carried


def verify_release(data: bytes, context: bytes, *, A1: bytes, A2: bytes, U: bytes) -> list[bytes]:
    proof = Proof(data, [G] * 2)
    M1, M2 = proof.carried
    statement = Statement(
        program_id("release", [G.id(1)]),
        context,
        given=[U, A1, A2, M1, M2],
        secrets=dict.fromkeys(["a1", "a2"], EXPONENT),
        equations=[
            (G, lambda z, c: [(A1, -c), (g, z["a1"])]),
            (G, lambda z, c: [(A2, -c), (g, z["a2"])]),
            (G, lambda z, c: [(M1, -c), (U, z["a1"])]),
            (G, lambda z, c: [(M2, -c), (U, z["a2"])]),
        ],
    )
    proof.verify(statement)
    return proof.carried


def verify_stub(data: bytes, context: bytes, *, serial: bytes, tag: bytes) -> None:
    statement = Statement(
        program_id("stub", [G.id(1)]),
        context,
        given=[serial, tag],
        secrets=dict.fromkeys(["alpha", "tau"], EXPONENT),
        equations=[
            (G, lambda z, c: [(serial, -c), (g, z["alpha"])]),
            (G, lambda z, c: [(tag, -c), (g, z["tau"])]),
        ],
    )
    Proof(data, []).verify(statement)
