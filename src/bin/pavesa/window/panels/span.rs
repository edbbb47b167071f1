//! When an item acts, in seconds from the start of the simulation.

use pavesa::{
    Scene,
    scene::{Burst, Emitter, Pick, Waypoint},
};

use super::wires::animation_of;
use crate::window::{
    items::{Item, List},
    references::links_of,
};

pub struct Span {
    /// An emitter has none if all its particles come from parents.
    pub has_own_times: bool,
    pub is_child: bool,
    pub start: f64,
    /// Of its births or its action. It may be never.
    pub end: f64,
    /// Whether it acts all through that time, and not only in bursts.
    pub flows: bool,
    pub lifetime: f64,
    /// For each burst, its first firings.
    pub bursts: Vec<Vec<f64>>,
    pub waypoints: Vec<f64>,
}

impl Span {
    pub fn of(scene: &Scene, item: Item) -> Option<Self> {
        if item.list == List::Emitter {
            return Some(Self::of_emitter(scene, scene.emitters.get(item.index)?));
        }
        let animation = animation_of(scene, item)?;
        let end = animation.start + animation.duration.unwrap_or(f64::INFINITY);
        Some(Self {
            has_own_times: true,
            is_child: false,
            start: animation.start,
            end,
            flows: true,
            lifetime: 0.0,
            bursts: Vec::new(),
            waypoints: times_of_waypoints(&animation.path),
        })
    }

    fn of_emitter(scene: &Scene, emitter: &Emitter) -> Self {
        const MOST_BURSTS: usize = 32;
        const MOST_FIRINGS: u32 = 32;

        let is_child = scene.emitters.iter().flat_map(links_of).any(|link| link.emitter == emitter.name);
        let has_rate = match emitter.rate {
            Some(rate) => rate > 0.0,
            None => emitter.rate_factor.is_some() || (emitter.bursts.is_empty() && !is_child),
        };
        let flows = has_rate || emitter.rate_by_distance > 0.0;
        let closes = emitter.start + emitter.duration.unwrap_or(f64::INFINITY);
        let times_of = |burst: &Burst| burst.every.map_or(1, |_| burst.times.unwrap_or(u32::MAX)).max(1);
        let firing =
            |burst: &Burst, number: u32| emitter.start + burst.time + f64::from(number) * burst.every.unwrap_or(0.0);
        let last_of =
            |burst: &Burst| if times_of(burst) == u32::MAX { closes } else { firing(burst, times_of(burst) - 1) };
        let firings = |burst: &Burst| {
            let all = (0..times_of(burst).min(MOST_FIRINGS)).map(|number| (number, firing(burst, number)));
            all.take_while(|&(number, time)| number == 0 || time < closes).map(|(_, time)| time).collect()
        };
        let lifetime = match &emitter.lifetime.pick {
            Some(Pick::Constant(most) | Pick::Range { max: most, .. }) => *most,
            Some(Pick::Palette { values, .. }) => values.iter().copied().fold(0.0, f32::max),
            _ => 1.0,
        };
        Self {
            has_own_times: flows || !emitter.bursts.is_empty() || emitter.rate.is_some(),
            is_child,
            start: emitter.start,
            end: if flows {
                closes
            } else {
                emitter.bursts.iter().map(last_of).fold(emitter.start, f64::max).min(closes)
            },
            flows,
            lifetime: lifetime.into(),
            bursts: emitter.bursts.iter().take(MOST_BURSTS).map(firings).collect(),
            waypoints: times_of_waypoints(&emitter.path),
        }
    }

    /// The latest time that has something to drag.
    pub fn last_mark(&self) -> f64 {
        let marks =
            self.bursts.iter().map(|firings| firings[0]).chain(self.waypoints.last().copied()).chain([self.end]);
        marks.filter(|time| time.is_finite()).fold(self.start, f64::max)
    }
}

/// None of a recorded path, whose marks would be too close to pick out.
fn times_of_waypoints(path: &[Waypoint]) -> Vec<f64> {
    const MOST: usize = 32;

    if path.len() > MOST { Vec::new() } else { path.iter().map(|waypoint| waypoint.time).collect() }
}
