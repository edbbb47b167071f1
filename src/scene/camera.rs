//! The scene's camera, and its path.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Scene,
    path::{Ease, Path, Waypoint},
    vector::Xyz,
};

/// A camera that stays upright.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Viewpoint {
    /// Where the camera is.
    #[serde(with = "Xyz")]
    pub position: Vec3,
    /// The point in the middle of the picture.
    #[serde(with = "Xyz")]
    pub target: Vec3,
    /// The vertical field of view in degrees, between 0 and 180.
    pub fov: f32,
    /// Nothing nearer than this is drawn. In perspective, there is no far limit.
    pub near: f32,
    /// Draws with no perspective, in a picture this many metres high.
    pub orthographic: Option<f32>,
    /// For motion blur in exports: the share of a frame that the shutter is open, in degrees out of 360.
    pub shutter: f32,
    /// For depth of field in exports: the lens's diameter in metres.
    pub aperture: f32,
    /// The distance that is sharp, in metres along the view. Without it, that of `target`.
    pub focus: Option<f32>,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self {
            position: Vec3::new(0.0, 2.0, 12.0),
            target: Vec3::ZERO,
            fov: 45.0,
            near: 0.1,
            orthographic: None,
            shutter: 0.0,
            aperture: 0.0,
            focus: None,
        }
    }
}

impl Viewpoint {
    /// The metres from the bottom of the picture to the top, at this distance.
    pub fn height_at(&self, distance: f32) -> f32 {
        self.orthographic.unwrap_or(2.0 * distance * (self.fov.to_radians() / 2.0).tan())
    }
}

/// Where the camera is at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CameraWaypoint {
    /// Seconds from time 0, which is after any prewarm. Two waypoints at one time make a cut.
    pub time: f64,
    /// In metres.
    #[serde(with = "Xyz")]
    pub position: Vec3,
    /// The point in the middle of the picture. Without it, the camera's own.
    #[serde(default, deserialize_with = "Xyz::optional")]
    #[schemars(with = "Option<Xyz>")]
    pub target: Option<Vec3>,
}

/// Where the scene is seen from. [`Scene::camera_at`] follows its path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CameraPath {
    // In a file, one table has the viewpoint's keys too. serde's `flatten` would cost its errors their places.
    /// Where the camera is.
    #[serde(with = "Xyz")]
    position: Vec3,
    /// The point in the middle of the picture.
    #[serde(with = "Xyz")]
    target: Vec3,
    /// The vertical field of view in degrees.
    fov: f32,
    /// Nothing nearer than this is drawn.
    near: f32,
    /// Draws with no perspective, in a picture this many metres high.
    orthographic: Option<f32>,
    /// For motion blur in exports: the share of a frame that the shutter is open, in degrees out of 360.
    shutter: f32,
    /// For depth of field in exports: the lens's diameter in metres.
    aperture: f32,
    /// The distance that is sharp, in metres along the view. Without it, that of `target`.
    focus: Option<f32>,

    /// Places to pass through, instead of standing at `position`.
    pub path: Vec<CameraWaypoint>,
    /// Whether the path starts again after its last waypoint.
    pub path_loop: bool,
    /// Whether the path curves through its waypoints.
    pub path_smooth: bool,
    /// How it speeds up and slows down along the path.
    #[schemars(extend("default" = "none"))]
    pub path_ease: Ease,
}

impl Default for CameraPath {
    fn default() -> Self {
        let Viewpoint { position, target, fov, near, orthographic, shutter, aperture, focus } = Viewpoint::default();
        let path = Vec::new();
        Self {
            position,
            target,
            fov,
            near,
            orthographic,
            shutter,
            aperture,
            focus,
            path,
            path_loop: false,
            path_smooth: false,
            path_ease: Ease::None,
        }
    }
}

impl CameraPath {
    /// Returns the one that it held.
    pub(super) fn replace_viewpoint(&mut self, new: Viewpoint) -> Viewpoint {
        let Self { position, target, fov, near, orthographic, shutter, aperture, focus, .. } = *self;
        Viewpoint {
            position: self.position,
            target: self.target,
            fov: self.fov,
            near: self.near,
            orthographic: self.orthographic,
            shutter: self.shutter,
            aperture: self.aperture,
            focus: self.focus,
        } = new;
        Viewpoint { position, target, fov, near, orthographic, shutter, aperture, focus }
    }

    pub(super) fn through<'a>(&self, waypoints: &'a [Waypoint]) -> Path<'a> {
        Path { waypoints, loops: self.path_loop, is_smooth: self.path_smooth, ease: self.path_ease }
    }
}

/// What an emitter can follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Follow {
    /// The scene's camera, or the position that a host has set in its place.
    Camera,
}

impl Scene {
    /// The camera at this many seconds from time 0, on its path if it has one.
    pub fn camera_at(&self, time: f64) -> Viewpoint {
        let waypoints = self.camera_waypoints();
        let Some(Waypoint { position, rotation: target, .. }) =
            self.camera_path.through(&waypoints).at(time, self.tempo(1))
        else {
            return self.camera;
        };
        // It may pass through its own target.
        let target = if (target - position).try_normalize().is_some() { target } else { position + Vec3::NEG_Z };
        Viewpoint { position, target, ..self.camera }
    }

    /// A path blends its rotations as it does its positions, so each target stands in for one.
    pub(super) fn camera_waypoints(&self) -> Vec<Waypoint> {
        let waypoint = |&CameraWaypoint { time, position, target }: &CameraWaypoint| Waypoint {
            time,
            position,
            rotation: target.unwrap_or(self.camera.target),
        };
        self.camera_path.path.iter().map(waypoint).collect()
    }

    /// The path of something at `offset` from the camera, timed from the start of the simulation, and whether it loops.
    pub(crate) fn path_beside_camera(&self, offset: Vec3) -> (Vec<Waypoint>, bool) {
        const MOST_LEGS: f64 = 1024.0;

        let tempo = self.tempo(1);
        let waypoints = self.camera_waypoints();
        let lap_steps = self.camera_path.through(&waypoints).lap_steps(tempo);
        let lap = (lap_steps > 0).then(|| f64::from(lap_steps) / self.step_rate).or(tempo.loop_seconds());
        let start = if lap.is_some() { 0.0 } else { self.prewarm };
        let seconds = lap.unwrap_or(waypoints.last().map_or(0.0, |last| last.time));
        let legs = if waypoints.is_empty() { 1.0 } else { (seconds * self.step_rate).round().clamp(1.0, MOST_LEGS) };
        let waypoint = |leg: u32| {
            let time = start + seconds * f64::from(leg) / legs;
            Waypoint { time, position: self.camera_at(time - self.prewarm).position + offset, rotation: Vec3::ZERO }
        };
        ((0..=legs as u32).map(waypoint).collect(), lap_steps > 0)
    }
}
