//! A ball round all that a playing effect shows: its scene's [reach](crate::scene::reach), from wherever it has been lately.
//!
//! It keeps two spans of time, each as long as the effect's memory, so that it can forget without a history.

use glam::{Vec3, Vec4};

use crate::{
    compile::effect::CompiledEffect,
    scene::{reach::push_out_of_all, transform::Transform},
};

pub(super) const UNBOUNDED: Vec4 = Vec4::new(0.0, 0.0, 0.0, 1e30);

/// What each frame reads comes first.
#[repr(C)]
#[derive(Clone)]
pub(super) struct Bounds {
    /// A centre and a radius.
    pub ball: Vec4,
    is_stale: bool,
    /// Whether anything happened in the recent span, or the earlier one, that a replay would not repeat.
    is_disturbed: bool,
    was_disturbed: bool,
    /// Since the last frame.
    travel: f32,
    /// On the effect's clock, when `recent` began.
    since: f64,
    recent: Span,
    earlier: Span,
}

/// The most that has held in a span of time.
#[derive(Clone, Copy)]
struct Span {
    least: Vec3,
    most: Vec3,
    scale: f32,
    speed: f32,
    /// What parameters have multiplied the reach by.
    growth: f32,
}

impl Span {
    fn at(Transform { position, scale, .. }: Transform) -> Self {
        Self { least: position, most: position, scale, speed: 0.0, growth: 1.0 }
    }

    fn joined(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            scale: self.scale.max(other.scale),
            speed: self.speed.max(other.speed),
            growth: self.growth.max(other.growth),
        }
    }
}

impl Bounds {
    pub fn new(at: Transform) -> Self {
        let span = Span::at(at);
        Self {
            ball: UNBOUNDED,
            recent: span,
            earlier: span,
            since: 0.0,
            travel: 0.0,
            is_stale: true,
            is_disturbed: false,
            was_disturbed: false,
        }
    }

    /// The effect, or a burst of it, has come `travel` metres to this place.
    pub fn visit(&mut self, at: Transform, travel: f32) {
        self.recent = self.recent.joined(Span::at(at));
        self.travel += travel;
        self.disturb();
    }

    pub fn disturb(&mut self) {
        self.is_disturbed = true;
        self.is_stale = true;
    }

    /// It has no bounds until the particles that there are have died.
    pub fn lose_track(&mut self) {
        self.recent.growth = UNBOUNDED.w;
        self.disturb();
    }

    /// For a new scene, or new parameters.
    pub fn outdate(&mut self) {
        self.is_stale = true;
    }

    pub fn shift(&mut self, offset: Vec3) {
        for span in [&mut self.recent, &mut self.earlier] {
            span.least += offset;
            span.most += offset;
        }
        self.is_stale = true;
    }

    /// Whether a replay would give the particles that it has.
    pub fn is_settled(&self) -> bool {
        !self.is_disturbed && !self.was_disturbed
    }

    /// Whether [`update`](Self::update) has anything to do.
    pub fn is_changing(&self) -> bool {
        self.is_stale || !self.is_settled()
    }

    pub fn update(&mut self, now: Moment, compiled: &CompiledEffect) {
        let Some(reach) = &compiled.reach else {
            *self = Self { is_stale: false, ..Self::new(now.transform) };
            return;
        };
        // A move in a frame that takes no time is made in the next one that does.
        let speed = if now.seconds > 0.0 { std::mem::take(&mut self.travel) / now.seconds } else { 0.0 };
        let present = Span { speed, growth: reach.growth_with(now.parameters), ..Span::at(now.transform) };
        // Then it goes on being updated, until the parameters that raised it are forgotten.
        self.is_disturbed |= present.growth < self.recent.growth;
        self.recent = self.recent.joined(present);
        self.since = self.since.min(now.clock);
        if now.clock - self.since > compiled.memory {
            self.earlier = std::mem::replace(&mut self.recent, present);
            self.was_disturbed = std::mem::take(&mut self.is_disturbed);
            self.since = now.clock;
        }
        self.is_stale = false;

        let Span { least, most, scale, speed, growth } = self.recent.joined(self.earlier);
        let center = least.midpoint(most);
        // The simulation runs ahead of the picture, by up to two steps.
        let roamed = least.distance(center) + speed * (2.0 / compiled.scene.step_rate as f32 + reach.coasting * growth);
        let born_within = roamed + reach.birth_radius * scale;
        let outer = compiled.outer_colliders.iter();
        self.ball = match push_out_of_all(outer, &compiled.scene.colliders, center - now.scene_origin, born_within) {
            Some(pushed) if growth < UNBOUNDED.w => center.extend(roamed + pushed + reach.radius * scale * growth),
            _ => UNBOUNDED,
        };
    }
}

/// A playing effect, at the end of a frame.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub transform: Transform,
    pub parameters: &'a [Vec4],
    pub clock: f64,
    /// That the frame has taken.
    pub seconds: f32,
    pub scene_origin: Vec3,
}
