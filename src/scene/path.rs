//! Paths, for emitters, forces, colliders, targets and the camera.
//!
//! Each leg is a cubic Hermite curve, whose two tangents make it straight, eased or smooth. Shaders know only straight
//! lines, so a curved leg is cut into those, about one for each step.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::vector::Xyz;

/// Where something that moves is at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waypoint {
    /// Seconds from the start of the simulation. Two waypoints at one time make a jump.
    pub time: f64,
    /// In metres.
    #[serde(with = "Xyz")]
    pub position: Vec3,
    /// Degrees about X, Y and Z, added to its own.
    #[serde(default, with = "Xyz")]
    pub rotation: Vec3,
}

/// How a path gathers and loses speed: on each leg or, if it is smooth, at its two ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ease {
    /// It keeps its speed.
    #[default]
    None,
    /// It starts from rest.
    In,
    /// It comes to rest.
    Out,
    /// It does both.
    InOut,
}

#[derive(Clone, Copy)]
pub(crate) struct Path<'a> {
    pub waypoints: &'a [Waypoint],
    pub loops: bool,
    pub is_smooth: bool,
    pub ease: Ease,
}

/// How a scene counts time.
#[derive(Clone, Copy)]
pub(crate) struct Tempo {
    pub step_rate: f64,
    /// 0 if the scene does not loop.
    pub loop_steps: u32,
}

impl Tempo {
    pub fn loop_seconds(self) -> Option<f64> {
        (self.loop_steps > 0).then(|| f64::from(self.loop_steps) / self.step_rate)
    }
}

/// A position and a rotation, or how fast they change.
type State = [Vec3; 2];

impl Path<'_> {
    /// The steps of one lap, or 0 if it has none. In a scene that loops, a whole number of laps fill the loop.
    pub fn lap_steps(self, tempo: Tempo) -> u32 {
        let Some(last) = self.waypoints.last().filter(|_| self.loops) else { return 0 };
        let wanted = (last.time * tempo.step_rate).round().max(1.0) as u32;
        let divisors = (1..=tempo.loop_steps).filter(|&steps| tempo.loop_steps.is_multiple_of(steps));
        divisors.min_by_key(|steps| steps.abs_diff(wanted)).unwrap_or(wanted)
    }

    /// What the waypoints' times are multiplied by to fit a lap.
    pub fn stretch(self, tempo: Tempo) -> f64 {
        match (self.lap_steps(tempo), self.waypoints.last()) {
            (steps @ 1.., Some(last)) => f64::from(steps) / tempo.step_rate / last.time,
            _ => 1.0,
        }
    }

    /// As waypoints with straight lines between them.
    pub fn straightened(self, tempo: Tempo) -> Vec<Waypoint> {
        const MOST_PIECES: f64 = 128.0;

        let is_curved = self.is_smooth || self.ease != Ease::None;
        let mut all = Vec::from_iter(self.waypoints.first().copied());
        for (leg, [from, to]) in self.waypoints.array_windows().enumerate() {
            let steps = ((to.time - from.time) * tempo.step_rate).round();
            let pieces = if is_curved { steps.clamp(1.0, MOST_PIECES) as u32 } else { 1 };
            all.extend((1..pieces).map(|piece| self.on_leg(leg, f64::from(piece) / f64::from(pieces))));
            all.push(*to);
        }
        let stretch = self.stretch(tempo);
        for waypoint in &mut all {
            waypoint.time *= stretch;
        }
        all
    }

    /// `None` if it has no waypoints.
    pub fn at(self, seconds: f64, tempo: Tempo) -> Option<Waypoint> {
        let last = self.waypoints.last()?;
        let in_loop = tempo.loop_seconds().map_or(seconds, |period| seconds.rem_euclid(period));
        let unstretched = in_loop / self.stretch(tempo);
        let time = if self.loops { unstretched.rem_euclid(last.time) } else { unstretched };
        let passed = self.waypoints.partition_point(|waypoint| waypoint.time <= time);
        let Some([from, to]) = passed.checked_sub(1).and_then(|leg| self.waypoints[leg..].first_chunk()) else {
            return Some(if passed == 0 { self.waypoints[0] } else { *last });
        };
        Some(self.on_leg(passed - 1, (time - from.time) / (to.time - from.time)))
    }

    fn on_leg(self, leg: usize, share: f64) -> Waypoint {
        let [from, to] = [self.waypoints[leg], self.waypoints[leg + 1]];
        let seconds = (to.time - from.time) as f32;
        let [leaving, arriving] = self.tangents(leg);
        let done = share as f32;
        let left = 1.0 - done;
        let part = |index: usize, from: Vec3, to: Vec3| {
            let bulge = (leaving[index] * left - arriving[index] * done) * (done * left * seconds);
            from.lerp(to, done * done * (3.0 - 2.0 * done)) + bulge
        };
        Waypoint {
            time: from.time + (to.time - from.time) * share,
            position: part(0, from.position, to.position),
            rotation: part(1, from.rotation, to.rotation),
        }
    }

    /// `None` for a jump, and for a leg that is not there.
    fn slope(self, leg: usize) -> Option<(State, f32)> {
        let [from, to] = self.waypoints.get(leg..)?.first_chunk()?;
        let seconds = (to.time - from.time) as f32;
        (seconds > 0.0)
            .then(|| ([to.position - from.position, to.rotation - from.rotation].map(|it| it / seconds), seconds))
    }

    fn tangents(self, leg: usize) -> [State; 2] {
        let (own, seconds) = self.slope(leg).unwrap_or_default();
        let scaled = |factor: f32| own.map(|slope| slope * factor);
        let [at_start, at_end] = match self.ease {
            Ease::None => [1.0, 1.0],
            Ease::In => [0.0, 2.0],
            Ease::Out => [2.0, 0.0],
            Ease::InOut => [0.0, 0.0],
        };
        if !self.is_smooth {
            return [scaled(at_start), scaled(at_end)];
        }

        let legs = self.waypoints.len() - 1;
        let is_closed = self.loops && self.waypoints[0].position == self.waypoints[legs].position;
        let before = leg.checked_sub(1).or(is_closed.then_some(legs - 1));
        let after = if is_closed { (leg + 1) % legs } else { leg + 1 };
        // The slope of the parabola through a waypoint and its two neighbours.
        let joined = |other: Option<usize>, alone: f32| match other.and_then(|other| self.slope(other)) {
            Some((other, other_seconds)) => [0, 1].map(|it| {
                let is_at_a_hold = own[it] == Vec3::ZERO || other[it] == Vec3::ZERO;
                if is_at_a_hold { Vec3::ZERO } else { own[it].lerp(other[it], seconds / (seconds + other_seconds)) }
            }),
            None => scaled(alone.min(1.0)),
        };
        [joined(before, at_start), joined(Some(after), at_end)]
    }
}
