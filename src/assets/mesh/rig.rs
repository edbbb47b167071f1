//! Bones, the vertices that they move, and animations of them.
//!
//! An animation is baked into a list of poses, so that a particle's birth costs two look-ups for each corner, however many
//! bones there are.

use std::sync::OnceLock;

use glam::{DMat4, DQuat, DVec3, DVec4, Vec3};

use super::Mesh;
use crate::assets::limits;

const POSES_A_SECOND: f64 = 60.0;

pub(super) struct Rig {
    pub skeleton: Skeleton,
    /// Their vertices are the mesh's, in order.
    pub parts: Vec<Part>,
    pub clips: Vec<Clip>,
}

#[derive(Clone)]
pub(super) struct Skeleton {
    pub bones: Vec<Bone>,
    /// Each comes after its parent.
    pub order: Vec<usize>,
}

/// A file gives either the matrix or the other three, and only those can be animated.
#[derive(Clone, Copy)]
pub(super) struct Bone {
    pub parent: Option<usize>,
    pub matrix: DMat4,
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

pub(super) struct Part {
    pub positions: Vec<Vec3>,
    pub joints: Vec<Joint>,
    /// With none, it is rigid, and follows its first joint.
    pub influences: Vec<Influences>,
}

/// Four joints for each vertex, with their weights.
pub(super) type Influences = Vec<[(u32, f32); 4]>;

#[derive(Clone, Copy)]
pub(super) struct Joint {
    pub bone: Option<usize>,
    /// From the part's space to the bone's.
    pub offset: DMat4,
}

pub(super) struct Clip {
    name: String,
    tracks: Vec<Track>,
    baked: OnceLock<Poses>,
}

pub(super) struct Track {
    pub bone: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    pub times: Vec<f64>,
    /// A cubic has three for each time: the slope before, the value, and the slope after.
    pub values: Vec<DVec4>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interpolation {
    Step,
    Linear,
    Cubic,
}

/// A mesh's vertices at even intervals through an animation, from its start to its end.
pub(crate) struct Poses {
    pub seconds: f64,
    pub intervals: usize,
    /// Pose by pose, measured as the mesh's own are.
    pub positions: Vec<Vec3>,
    /// The farthest that any comes from the centre.
    pub reach: f32,
}

impl Skeleton {
    pub fn world_from_bones(&self) -> Vec<DMat4> {
        let mut all = vec![DMat4::IDENTITY; self.bones.len()];
        for &index in &self.order {
            let Bone { parent, matrix, translation, rotation, scale } = self.bones[index];
            let own = matrix * DMat4::from_scale_rotation_translation(scale, rotation, translation);
            all[index] = parent.map_or(own, |parent| all[parent] * own);
        }
        all
    }

    fn posed(&self, clip: &Clip, time: f64) -> Self {
        let mut posed = self.clone();
        for track in &clip.tracks {
            let bone = &mut posed.bones[track.bone];
            let value = track.at(time);
            match track.property {
                Property::Translation => bone.translation = value.truncate(),
                Property::Rotation => bone.rotation = as_rotation(value),
                Property::Scale => bone.scale = value.truncate(),
            }
        }
        posed
    }
}

fn as_rotation(value: DVec4) -> DQuat {
    DQuat::from_vec4(value.normalize_or(DVec4::W))
}

impl Part {
    /// One for each vertex.
    pub fn matrices(&self, world_from_bones: &[DMat4]) -> impl Iterator<Item = DMat4> {
        let of_joint = |joint: &Joint| joint.bone.map_or(joint.offset, |bone| world_from_bones[bone] * joint.offset);
        let joints: Vec<DMat4> = self.joints.iter().map(of_joint).collect();
        (0..self.positions.len()).map(move |vertex| {
            let pulls = || self.influences.iter().flat_map(|set| set[vertex]).filter(|(_, weight)| *weight > 0.0);
            let total: f64 = pulls().map(|(_, weight)| f64::from(weight)).sum();
            let blended = pulls().map(|(joint, weight)| joints[joint as usize] * (f64::from(weight) / total));
            blended.reduce(|sum, next| sum + next).unwrap_or(joints[0])
        })
    }
}

impl Clip {
    pub fn new(name: String, tracks: Vec<Track>) -> Self {
        Self { name, tracks, baked: OnceLock::new() }
    }

    pub fn moves_anything(&self) -> bool {
        !self.tracks.is_empty()
    }
}

impl Track {
    fn at(&self, time: f64) -> DVec4 {
        let passed = self.times.partition_point(|&key| key <= time);
        let [from, to] = [passed.saturating_sub(1), passed.min(self.times.len() - 1)];
        let seconds = self.times[to] - self.times[from];
        let done = if seconds > 0.0 { (time - self.times[from]) / seconds } else { 0.0 };
        match self.interpolation {
            Interpolation::Step => self.values[from],
            Interpolation::Linear if self.property == Property::Rotation => {
                as_rotation(self.values[from]).slerp(as_rotation(self.values[to]), done).into()
            }
            Interpolation::Linear => self.values[from].lerp(self.values[to], done),
            Interpolation::Cubic => {
                let [start, leaving, arriving, end] =
                    [3 * from + 1, 3 * from + 2, 3 * to, 3 * to + 1].map(|it| self.values[it]);
                let left = 1.0 - done;
                start.lerp(end, done * done * (3.0 - 2.0 * done))
                    + (leaving * left - arriving * done) * (done * left * seconds)
            }
        }
    }
}

impl Mesh {
    /// The names of the animations in its file. One that has no name is called by its number.
    pub fn animations(&self) -> impl Iterator<Item = &str> {
        self.rig.iter().flat_map(|rig| &rig.clips).map(|clip| clip.name.as_str())
    }

    /// Of the animation of that name, or with `None` of the first. They are worked out once.
    pub(crate) fn poses(&self, name: Option<&str>) -> Option<&Poses> {
        let rig = self.rig.as_ref()?;
        let clip = rig.clips.iter().find(|clip| name.is_none_or(|name| name == clip.name))?;
        Some(clip.baked.get_or_init(|| self.bake(rig, clip)))
    }

    fn bake(&self, rig: &Rig, clip: &Clip) -> Poses {
        const MOST_INTERVALS: f64 = 65_536.0;

        let ends = clip.tracks.iter().filter_map(|track| track.times.last().copied());
        let seconds = ends.fold(POSES_A_SECOND.recip(), f64::max);
        let room = limits::POSED_VERTICES / self.vertices.len();
        let intervals =
            ((seconds * POSES_A_SECOND).round().min(MOST_INTERVALS) as usize).min(room.saturating_sub(1)).max(1);

        let mut positions = Vec::with_capacity((intervals + 1) * self.vertices.len());
        for pose in 0..=intervals {
            let bones = rig.skeleton.posed(clip, seconds * pose as f64 / intervals as f64).world_from_bones();
            let placed = rig.parts.iter().flat_map(|part| part.matrices(&bones).zip(&part.positions));
            let in_file = placed.map(|(matrix, position)| matrix.transform_point3(position.as_dvec3()));
            positions.extend(in_file.map(|point| (point - self.center.as_dvec3()).as_vec3() / self.diameter));
        }
        let reach = positions.iter().map(|position| position.length()).max_by(|a, b| a.abs().total_cmp(&b.abs()));
        Poses { seconds, intervals, reach: reach.unwrap_or(0.0), positions }
    }
}
