//! Logistic regression by AdaGrad, with dropout so that no one feature is relied on.

use aish_route::training::{Key, WEIGHT_UNIT};
use fastrand::Rng;
use std::collections::HashMap;

const EPOCHS: usize = 10;
const RATE: f32 = 0.15;
const DROPOUT: f32 = 0.2;
/// Features seen less often than this are left out.
const LEAST_COUNT: u32 = 6;

pub struct Example {
    pub features: Vec<Key>,
    pub prose: bool,
    pub weight: f32,
}

#[derive(Clone, Copy, Default)]
struct Parameter {
    count: u32,
    weight: f32,
    squared_gradients: f32,
}

/// The weights that are not zero, as they are stored.
pub fn weights(examples: impl Iterator<Item = Example>) -> Vec<(Key, u8)> {
    let mut indices = HashMap::new();
    let mut parameters: Vec<(Key, Parameter)> = Vec::new();
    let mut index_of = |key: &Key| {
        let index = *indices.entry(key.stored()).or_insert_with(|| {
            parameters.push((*key, Parameter::default()));
            parameters.len() - 1
        });
        parameters[index].1.count += 1;
        index
    };
    let mut rows: Vec<(Vec<usize>, Example)> = examples
        .map(|example| (example.features.iter().map(&mut index_of).collect(), example))
        .collect();
    for (row, _) in &mut rows {
        row.retain(|&index| parameters[index].1.count >= LEAST_COUNT);
    }

    let mut rng = Rng::with_seed(2);
    for _ in 0..EPOCHS {
        rng.shuffle(&mut rows);
        for (row, example) in &rows {
            let kept: Vec<usize> = row.iter().copied().filter(|_| rng.f32() >= DROPOUT).collect();
            step(&kept, example, &mut parameters);
        }
    }
    let stored = |weight: f32| ((weight / WEIGHT_UNIT).round() as i8).cast_unsigned();
    let weights = parameters.into_iter().map(|(key, parameter)| (key, stored(parameter.weight)));
    weights.filter(|&(_, weight)| weight != 0).collect()
}

fn step(row: &[usize], example: &Example, parameters: &mut [(Key, Parameter)]) {
    let score = row.iter().map(|&index| parameters[index].1.weight).sum::<f32>() / (1.0 - DROPOUT);
    let gradient = (1.0 / (1.0 + (-score).exp()) - f32::from(example.prose)) * example.weight;
    for &index in row {
        let parameter = &mut parameters[index].1;
        parameter.squared_gradients += gradient * gradient;
        parameter.weight -= RATE * gradient / (parameter.squared_gradients + 1.0).sqrt();
    }
}
