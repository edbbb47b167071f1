//! How many particles a scene has, worked out from its numbers, so that nobody has to guess a capacity.

use super::{Burst, Emitter, Pick, Scene};

impl Scene {
    /// About how many particles are alive when there are most.
    pub fn peak_particles(&self) -> f64 {
        self.peak().1
    }

    /// Scales rates, bursts and explicit capacities so that about `count` are alive at the peak.
    pub fn scale_to(&mut self, count: u64) {
        let peak = self.peak_particles();
        if peak == 0.0 {
            return;
        }
        let factor = count as f64 / peak;
        let scale = |count: u64| ((count as f64 * factor).round() as u64).max(count.min(1));
        for emitter in &mut self.emitters {
            emitter.rate = Some(emitter.births_per_second() * factor);
            emitter.capacity = emitter.capacity.map(scale);
            for burst in &mut emitter.bursts {
                burst.count = scale(burst.count);
            }
        }
    }

    /// A time at which the scene has something to show: its streams have filled, or its biggest burst has spread.
    pub fn showcase_time(&self) -> f64 {
        // Waiting for very long lives to play out would make one picture slow.
        const PATIENCE: f64 = 10.0;

        let (time, _) = self.peak();
        let lives = self.emitters.iter().map(|emitter| (emitter, lifetimes(emitter)));
        let bursting = lives.clone().filter(|(emitter, _)| emitter.bursts.iter().any(|burst| burst.time == time));
        let time = match bursting.map(|(_, life)| life.shortest).reduce(f64::min) {
            Some(shortest) => time + (shortest / 2.0).min(1.0),
            None => lives.map(|(_, life)| life.longest).fold(0.0, f64::max).min(PATIENCE),
        };
        (time - self.prewarm).max(0.0)
    }

    /// The longest that anything in the past can matter to the present, in seconds.
    pub(crate) fn longest_lifetime(&self) -> f64 {
        self.emitters.iter().map(|emitter| lifetimes(emitter).longest).fold(0.0, f64::max)
    }

    /// When most particles are alive, and how many. That is at a burst, or in the end.
    fn peak(&self) -> (f64, f64) {
        // Each try looks at every burst, so a long list of them is sampled.
        const MOST_TRIES: usize = 256;

        let mut times: Vec<f64> = self.emitters.iter().flat_map(|it| &it.bursts).map(|burst| burst.time).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let tries = times.iter().step_by(times.len().div_ceil(MOST_TRIES).max(1)).chain([&f64::INFINITY]);
        let alive = |time| self.emitters.iter().map(|it| alive_at(it, time) * f64::from(it.copies)).sum::<f64>();
        tries.map(|&time| (time, alive(time))).fold((0.0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
    }
}

struct Lifetimes {
    shortest: f64,
    mean: f64,
    longest: f64,
}

fn lifetimes(emitter: &Emitter) -> Lifetimes {
    let (shortest, mean, longest) = match &emitter.lifetime.pick {
        None => (1.0, 1.0, 1.0),
        Some(Pick::Constant(seconds)) => (*seconds, *seconds, *seconds),
        Some(Pick::Range { min, max }) => (*min, (min + max) / 2.0, *max),
        Some(Pick::Palette(all)) => (
            all.iter().copied().fold(f32::MAX, f32::min),
            all.iter().sum::<f32>() / all.len() as f32,
            all.iter().copied().fold(0.0, f32::max),
        ),
    };
    Lifetimes { shortest: shortest.into(), mean: mean.into(), longest: longest.into() }
}

/// About how many of one copy's particles are alive, `time` seconds into the simulation.
fn alive_at(emitter: &Emitter, time: f64) -> f64 {
    let life = lifetimes(emitter);
    let surviving = |age: f64| match age {
        _ if age < 0.0 || age >= life.longest => 0.0,
        _ => ((life.longest - age) / (life.longest - life.shortest)).min(1.0),
    };
    let from_bursts: f64 = emitter.bursts.iter().map(|burst| burst.count as f64 * surviving(time - burst.time)).sum();
    (emitter.births_per_second() * life.mean.min(time) + from_bursts).min(explicit_capacity(emitter))
}

fn explicit_capacity(emitter: &Emitter) -> f64 {
    emitter.capacity.map_or(f64::INFINITY, |capacity| capacity as f64)
}

/// A picture lags the simulation by up to a step, and births within a step are not in order of time.
const SLACK_STEPS: f64 = 2.0;

/// The part of [`births_within_a_life`] that is there for rounding.
pub(crate) fn margin(emitter: &Emitter, step_rate: f64) -> f64 {
    (emitter.births_per_second() * SLACK_STEPS / step_rate).ceil()
}

/// The most births that can follow a particle's own, or share its moment, while it is still needed.
pub(crate) fn births_within_a_life(emitter: &Emitter, step_rate: f64) -> f64 {
    (emitter.births_per_second() * lifetimes(emitter).longest).ceil()
        + margin(emitter, step_rate)
        + densest_bursts(emitter, step_rate)
}

/// The slots that one copy needs.
pub(crate) fn ring_size(emitter: &Emitter, step_rate: f64) -> u64 {
    births_within_a_life(emitter, step_rate).min(explicit_capacity(emitter)) as u64
}

/// The most of one copy's particles that are ever alive at once, which sizes the lists of instances.
///
/// Random lifetimes leave dead particles among the living, so this can be well under [`ring_size`].
/// By Hoeffding's inequality the margin is passed with a chance under e^-32.
pub(crate) fn most_alive(emitter: &Emitter, step_rate: f64) -> u64 {
    let life = lifetimes(emitter);
    let rate = emitter.births_per_second();
    let uncertain = rate * (life.longest - life.shortest);
    let bound = rate * life.mean + 4.0 * uncertain.sqrt() + densest_bursts(emitter, step_rate);
    (bound.ceil() as u64).saturating_add(2).min(ring_size(emitter, step_rate))
}

pub(crate) fn bursts_in_order(emitter: &Emitter) -> Vec<Burst> {
    let mut bursts = emitter.bursts.clone();
    bursts.sort_by(|a, b| a.time.total_cmp(&b.time));
    bursts
}

/// The most particles that bursts give within one lifetime.
fn densest_bursts(emitter: &Emitter, step_rate: f64) -> f64 {
    let window = lifetimes(emitter).longest + SLACK_STEPS / step_rate;
    let bursts = bursts_in_order(emitter);
    let (mut oldest, mut within, mut most) = (0, 0.0, 0.0f64);
    for burst in &bursts {
        within += burst.count as f64;
        while bursts[oldest].time < burst.time - window {
            within -= bursts[oldest].count as f64;
            oldest += 1;
        }
        most = most.max(within);
    }
    most
}
