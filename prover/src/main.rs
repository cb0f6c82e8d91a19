//! Quid's only use of Vega. It is a program of its own, so that its memory and its failures stay out of Quid's process.

mod system;

use bincode::Options;
use std::error::Error;
use std::io::{self, BufRead, Write};
use std::panic::{self, AssertUnwindSafe};
use system::{Curve, System};
use vega_prover::traits::snark::R1CSSNARKTrait;
// The similar `vega_sc` is not zero-knowledge.
use vega_prover::vega_sc_zkp::VegaZkSNARK;

type Proof = VegaZkSNARK<Curve>;
type Outcome = Result<(), Box<dyn Error>>;

/// Refuses bytes that are left over.
fn encoding() -> impl Options {
    bincode::DefaultOptions::new()
}

fn prove(mut input: impl BufRead, mut output: impl Write) -> Outcome {
    let mut system = System::read(&mut input)?;
    let (key, _) = Proof::setup(&system)?;
    system.forget_constraints();
    let prepared = Proof::prep_prove(&key, &system, true)?;
    let (proof, _) = Proof::prove(&key, &system, prepared, false)?;
    let bytes = encoding().serialize(&proof)?;
    output.write_all(&u32::try_from(bytes.len())?.to_le_bytes())?;
    output.write_all(&bytes)?;
    Ok(output.flush()?)
}

/// Answers each proof with one byte, until the input ends.
fn verify(mut input: impl BufRead, mut output: impl Write) -> Outcome {
    let (_, key) = Proof::setup(&System::read(&mut input)?)?;
    // A malformed proof can make Vega panic. That is a refusal like any other.
    panic::set_hook(Box::new(|_| {}));
    while !input.fill_buf()?.is_empty() {
        let expected = system::read_scalars(&mut input)?;
        let bytes = system::read_bytes(&mut input)?;
        let proved =
            panic::catch_unwind(AssertUnwindSafe(|| encoding().deserialize::<Proof>(&bytes).ok()?.verify(&key).ok()));
        output.write_all(&[u8::from(proved.ok().flatten() == Some(expected))])?;
        output.flush()?;
    }
    Ok(())
}

fn main() -> Outcome {
    let (input, output) = (io::stdin().lock(), io::stdout().lock());
    match std::env::args().nth(1).as_deref() {
        Some("prove") => prove(input, output),
        Some("verify") => verify(input, output),
        _ => Err("quid runs this program for its proofs about certificates; see `quid certificate --help`".into()),
    }
}
