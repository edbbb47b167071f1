//! Turns values into straight pieces. `shaders/compile/curves.wgsl` describes the fields.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3, Vec4};

use super::append;
use crate::scene::{Curve, Parameter, Pick, Scene, Value, shares};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct NumberCurve {
    pub start: f32,
    pub slope: f32,
    pub rows: UVec2,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct ColorCurve {
    pub start: Vec4,
    pub slope: Vec4,
    pub rows: UVec2,
    padding: UVec2,
}

impl From<ColorCurve> for NumberCurve {
    fn from(ColorCurve { start, slope, rows, .. }: ColorCurve) -> Self {
        Self { start: start.x, slope: slope.x, rows }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct ValueRows {
    pub pick: UVec2,
    pub over_life: UVec2,
    pub by_speed: UVec2,
    pub factor: UVec2,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Keyframe {
    pub value: Vec4,
    pub slope: Vec4,
    pub at: f32,
    padding: UVec3,
}

fn level(value: Vec4, at: f32) -> Keyframe {
    Keyframe { value, at, ..Keyframe::default() }
}

#[derive(Default)]
pub(super) struct Curves {
    pub keyframes: Vec<Keyframe>,
}

impl Curves {
    /// Its curve over time and its parameter, as `factor_at` in `shaders/storage/host_rows.wgsl` reads them.
    pub fn factor<T>(&mut self, scene: &Scene, value: &Value<T>, vector: impl Fn(&T) -> Vec4) -> UVec2 {
        let rows = value.over_time.as_ref().map_or(UVec2::ZERO, |curve| self.by_speed(Some(curve), vector));
        let Some((index, parameter)) = scene.parameter_of(value) else { return rows };
        let has_alpha = matches!(parameter, Parameter::Vec4(_));
        rows.with_y(rows.y | (index as u32 + 1) << 16 | u32::from(has_alpha) << 31)
    }

    /// All of its parts.
    pub fn value<T>(&mut self, scene: &Scene, value: &Value<T>, vector: impl Fn(&T) -> Vec4) -> ValueRows {
        ValueRows {
            pick: self.pick(value.pick.as_ref(), &vector).rows,
            over_life: self.over_life(value.over_life.as_ref(), &vector).rows,
            by_speed: self.by_speed(value.by_speed.as_ref(), &vector),
            factor: self.factor(scene, value, &vector),
        }
    }

    /// To be read at a random place.
    pub fn pick<T>(&mut self, pick: Option<&Pick<T>>, vector: impl Fn(&T) -> Vec4) -> ColorCurve {
        self.add(match pick {
            None => vec![level(Vec4::ONE, 0.0)],
            Some(Pick::Constant(constant)) => vec![level(vector(constant), 0.0)],
            Some(Pick::Range { min, max }) => {
                vec![Keyframe { slope: vector(max) - vector(min), ..level(vector(min), 0.0) }]
            }
            Some(Pick::Palette { values, weights }) => {
                let likely = values.iter().zip(shares(weights, values.len())).filter(|(_, share)| *share > 0.0);
                let mut keys = Vec::new();
                let mut at = 0.0;
                for (value, share) in likely {
                    keys.push(level(vector(value), at));
                    at += share;
                }
                keys
            }
        })
    }

    pub fn over_life<T>(&mut self, curve: Option<&Curve<T>>, vector: impl Fn(&T) -> Vec4) -> ColorCurve {
        // No particle lives to see a piece that starts at 1, and a shorter curve is quicker to search.
        self.add(pieces_of(curve, vector).into_iter().filter(|key| key.at < 1.0).collect())
    }

    pub fn by_speed<T>(&mut self, curve: Option<&Curve<T>>, vector: impl Fn(&T) -> Vec4) -> UVec2 {
        self.add(pieces_of(curve, vector)).rows
    }

    /// With the area up to each key in its y.
    pub fn with_areas(&mut self, curve: Option<&Curve<f32>>) -> UVec2 {
        let mut keys = pieces_of(curve, |&number| Vec4::X * number);
        keys[0].value.y = 0.0;
        for next in 1..keys.len() {
            let key = keys[next - 1];
            let length = keys[next].at - key.at;
            keys[next].value.y = key.value.y + (key.value.x + key.slope.x * length / 2.0) * length;
        }
        self.add(keys).rows
    }

    /// Through at least one value, evenly spaced from 0 to 1.
    pub fn even(&mut self, values: impl Iterator<Item = Vec4>) -> UVec2 {
        self.by_speed(Some(&Curve { keys: values.collect(), at: Vec::new() }), |&value| value)
    }

    /// Through at least one `(place, value)`.
    pub fn through(&mut self, points: &[(f32, Vec4)]) -> UVec2 {
        self.add(pieces(points)).rows
    }

    fn add(&mut self, keys: Vec<Keyframe>) -> ColorCurve {
        let Keyframe { value: start, slope, .. } = keys[0];
        ColorCurve { start, slope, rows: append(&mut self.keyframes, keys), padding: UVec2::ZERO }
    }
}

fn pieces_of<T>(curve: Option<&Curve<T>>, vector: impl Fn(&T) -> Vec4) -> Vec<Keyframe> {
    let Some(curve) = curve else { return vec![level(Vec4::ONE, 0.0)] };
    pieces(&curve.keys.iter().enumerate().map(|(index, key)| (curve.place_of(index), vector(key))).collect::<Vec<_>>())
}

/// Level before the first point and after the last.
fn pieces(points: &[(f32, Vec4)]) -> Vec<Keyframe> {
    let lead_in = (points[0].0 > 0.0).then(|| level(points[0].1, 0.0));
    let keys = points.iter().enumerate().map(|(index, &(at, value))| match points.get(index + 1) {
        Some(&(next_at, next)) if next_at - at > 1e-9 => {
            Keyframe { slope: (next - value) / (next_at - at), ..level(value, at) }
        }
        _ => level(value, at),
    });
    lead_in.into_iter().chain(keys).collect()
}
