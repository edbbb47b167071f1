//! Rings, cylinders and cones: bands round an axis, for shock waves, slashes and beams.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec4, vec2, vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Draft, Mesh, QUAD_INDICES, Vertex,
    levels::{Level, level},
};
use crate::assets::color::Color;

/// The straight pieces in a whole turn, at each level of detail.
const SEGMENTS: [f32; 5] = [96.0, 48.0, 24.0, 12.0, 6.0];

/// A ring, a cylinder or a cone whose diameter is the particle's size. A texture runs from left to right along it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Band {
    /// Which of the three it is.
    #[serde(rename = "type")]
    pub kind: BandKind,
    /// A ring's, as a share of its radius: 0.25 without it. For the others, the height as a share of the size: 1 without it.
    #[serde(default)]
    pub width: Option<f32>,
    /// The degrees that it goes round. Without it, 360.
    #[serde(default)]
    pub arc: Option<f32>,
    /// Evenly spaced across its width, from the inside or the bottom. They multiply the particle's colour.
    #[serde(default, deserialize_with = "crate::assets::color::one_or_several_colors")]
    pub color: Vec<Color>,
}

/// The shape of a [`Band`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BandKind {
    /// Flat, and facing +Z as a quad does.
    Ring,
    /// An open tube along +Y.
    Cylinder,
    /// It narrows along +Y, and comes to a point at a width of 1.
    Cone,
}

impl From<BandKind> for Band {
    fn from(kind: BandKind) -> Self {
        Self { kind, width: None, arc: None, color: Vec::new() }
    }
}

impl Band {
    pub(crate) fn name(&self) -> &'static str {
        match self.kind {
            BandKind::Ring => "ring",
            BandKind::Cylinder => "cylinder",
            BandKind::Cone => "cone",
        }
    }

    /// Whether its axis is +Y, and not +Z.
    pub(crate) fn is_upright(&self) -> bool {
        self.kind != BandKind::Ring
    }

    /// Of its bounding sphere, as a share of the particle's size.
    pub(crate) fn diameter(&self) -> f32 {
        if self.is_upright() { self.width().hypot(1.0) } else { 1.0 }
    }

    pub(crate) fn mesh(&self) -> Mesh {
        let mesh = self.draft(SEGMENTS[0]).into_mesh(self.name(), Vec3::ZERO, self.diameter());
        Mesh { band: Some(self.clone()), ..mesh }
    }

    /// Each has fewer pieces. The simplifier would drop rows that differ only in their alpha.
    pub(super) fn levels(&self) -> Vec<Level> {
        let with_segments = |segments: f32| {
            let Draft { vertices, indices, .. } = self.draft(segments);
            let sag = 0.5 * (1.0 - (PI / segments).cos());
            level(&vertices, &indices, if segments == SEGMENTS[0] { 0.0 } else { sag }, true)
        };
        SEGMENTS.map(with_segments).into()
    }

    fn width(&self) -> f32 {
        self.width.unwrap_or(if self.is_upright() { 1.0 } else { 0.25 })
    }

    /// A tube's inner faces come first, so that a translucent one is drawn from back to front.
    fn draft(&self, segments: f32) -> Draft {
        // A texture would zigzag on pieces that are much narrower at one end.
        const LEAST_TAPERING_ROWS: usize = 4;

        let turns = self.arc.unwrap_or(360.0) / 360.0;
        let columns = (segments * turns).ceil().max(1.0) as u32;
        let stripes = self.color.len().max(2) - 1;
        let tapers = self.kind != BandKind::Cylinder && self.width() > 0.5;
        let rows = if tapers { LEAST_TAPERING_ROWS.next_multiple_of(stripes) } else { stripes } as u32;

        let mut draft = Draft::default();
        for row in 0..=rows {
            for column in 0..=columns {
                let along = column as f32 / columns as f32;
                let across = row as f32 / rows as f32;
                let mut vertex = self.vertex(TAU * turns * (along - 0.5), across);
                vertex.uv = vec2(along, 1.0 - across);
                vertex.texture = Vertex::WEARS_SPRITE;
                vertex.set_color(self.color_at(across));
                draft.vertices.push(vertex);
            }
        }
        for row in 0..rows {
            for column in 0..columns {
                let first = row * (columns + 1) + column;
                let mut corners = [first, first + 1, first + columns + 2, first + columns + 1];
                if self.is_upright() {
                    corners.reverse();
                }
                draft.indices.extend(QUAD_INDICES.map(|corner| corners[corner as usize]));
            }
        }
        draft
    }

    /// At an angle of 0, a ring is at its top and a tube at its front.
    fn vertex(&self, angle: f32, across: f32) -> Vertex {
        let (sine, cosine) = angle.sin_cos();
        let width = self.width();
        if !self.is_upright() {
            let radius = 0.5 * (1.0 - width * (1.0 - across));
            return Vertex { normal: Vec3::Z, ..Vertex::at(vec3(sine, cosine, 0.0) * radius) };
        }
        let taper = if self.kind == BandKind::Cone { 0.5 } else { 0.0 };
        let outward = vec3(sine, 0.0, cosine);
        let position = outward * (0.5 - taper * width * across) + Vec3::Y * width * (across - 0.5);
        Vertex { normal: -(outward + Vec3::Y * taper).normalize(), ..Vertex::at(position / self.diameter()) }
    }

    fn color_at(&self, across: f32) -> Vec4 {
        let Some(last) = self.color.len().checked_sub(1) else { return Vec4::ONE };
        let place = across * last as f32;
        let before = place as usize;
        self.color[before].0.lerp(self.color[(before + 1).min(last)].0, place.fract())
    }
}
