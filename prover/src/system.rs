//! A constraint system as Quid sends it, and its translation for Vega. docs/certificate-proofs.md has the format.

use bellpepper_core::num::AllocatedNum;
use bellpepper_core::{ConstraintSystem, Index, LinearCombination, SynthesisError, Variable};
use ff::{Field, PrimeField};
use std::io::{self, Read};
use vega_prover::provider::T256HyraxEngine;
use vega_prover::traits::{Engine, circuit::VegaCircuit};

/// Its scalars are the field in which P-256 has its coordinates.
pub type Curve = T256HyraxEngine;
pub type Scalar = <Curve as Engine>::Scalar;

pub fn read_word(input: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}

fn read_scalar(input: &mut impl Read) -> io::Result<Scalar> {
    let mut bytes = <Scalar as PrimeField>::Repr::default();
    input.read_exact(bytes.as_mut())?;
    Option::from(Scalar::from_repr(bytes)).ok_or_else(|| io::Error::other("a number is outside the field"))
}

/// A count, and then as many items.
pub fn read_list<R: Read, T>(input: &mut R, item: fn(&mut R) -> io::Result<T>) -> io::Result<Vec<T>> {
    (0..read_word(input)?).map(|_| item(input)).collect()
}

pub fn read_scalars(input: &mut impl Read) -> io::Result<Vec<Scalar>> {
    read_list(input, read_scalar)
}

pub fn read_bytes(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; read_word(input)? as usize];
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// A verifier's values are placeholders, of which only the number counts.
pub struct System {
    coefficients: Vec<Scalar>,
    constraints: Vec<u32>,
    public: Vec<Scalar>,
    bits: Vec<u8>,
    wide: Vec<Scalar>,
}

impl System {
    pub fn read(input: &mut impl Read) -> io::Result<Self> {
        Ok(Self {
            coefficients: read_scalars(input)?,
            constraints: read_list(input, read_word)?,
            public: read_scalars(input)?,
            bits: read_bytes(input)?,
            wide: read_scalars(input)?,
        })
    }

    /// Once the key holds them, proving needs only the values.
    pub fn forget_constraints(&mut self) {
        self.constraints = Vec::new();
    }

    /// The lowest two bits of a name tell the constant, public values, bits and wide values apart.
    fn variable(&self, name: u32) -> Variable {
        let index = (name >> 2) as usize;
        Variable::new_unchecked(match name & 3 {
            0 => Index::Input(0),
            1 => Index::Input(1 + index),
            2 => Index::Aux(index),
            _ => Index::Aux(self.bits.len() + index),
        })
    }

    fn take_sum(&self, words: &mut &[u32]) -> LinearCombination<Scalar> {
        let (terms, rest) = words[1..].split_at(2 * words[0] as usize);
        *words = rest;
        let mut terms = terms.chunks(2).map(|term| (self.variable(term[0]), self.coefficients[term[1] as usize]));
        // Most sums have one term, and a sum that starts empty would reserve room for four.
        let first = terms.next().map(|(variable, coefficient)| LinearCombination::from_coeff(variable, coefficient));
        terms.fold(first.unwrap_or_default(), |sum, (variable, coefficient)| sum + (coefficient, variable))
    }
}

type Allocated = Vec<AllocatedNum<Scalar>>;

impl VegaCircuit<Curve> for &System {
    fn public_values(&self) -> Result<Vec<Scalar>, SynthesisError> {
        Ok(self.public.clone())
    }

    fn shared<CS: ConstraintSystem<Scalar>>(&self, _: &mut CS) -> Result<Allocated, SynthesisError> {
        Ok(vec![])
    }

    /// Bits come first and apart, since Vega commits to small values many times faster.
    fn precommitted<CS: ConstraintSystem<Scalar>>(
        &self,
        target: &mut CS,
        _: &[AllocatedNum<Scalar>],
    ) -> Result<Allocated, SynthesisError> {
        for &bit in &self.bits {
            target.alloc(|| "", || Ok([Scalar::ZERO, Scalar::ONE][usize::from(bit)]))?;
        }
        Ok(vec![])
    }

    fn num_challenges(&self) -> usize {
        0
    }

    fn synthesize<CS: ConstraintSystem<Scalar>>(
        &self,
        target: &mut CS,
        _: &[AllocatedNum<Scalar>],
        _: &[AllocatedNum<Scalar>],
        _: Option<&[Scalar]>,
    ) -> Result<(), SynthesisError> {
        for &value in &self.public {
            target.alloc_input(|| "", || Ok(value))?;
        }
        for &value in &self.wide {
            target.alloc(|| "", || Ok(value))?;
        }
        let mut words = self.constraints.as_slice();
        while !words.is_empty() {
            let [left, right, product] = [(); 3].map(|()| self.take_sum(&mut words));
            target.enforce(|| "", |_| left, |_| right, |_| product);
        }
        Ok(())
    }
}
