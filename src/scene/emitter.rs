//! Emitters: when and where particles are born, and what they look like.

use std::collections::BTreeMap;

use glam::{Quat, Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    Blend, Direction, Dissolve, Ease, EventKind, Filter, Flipbook, Flock, Follow, Liquid, MeshSource, MotionVectors,
    Orientation, ParticleLight, Pick, Program, Ribbon, Rim, Shading, Shape, SixWay, Space, Sprite, SubEmitter, Target,
    Trail, Value, Waypoint,
    one_or_several::OneOrSeveral,
    path::Path,
    vector::{Scale, Xy, XyOrXyz, Xyz},
};
use crate::assets::{color::Color, mesh::BuiltinMesh};

/// A source of particles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, remote = "Self")]
#[schemars(rename = "Emitter")]
pub struct Emitter {
    /// What forces, colliders, sub-emitters and code call it.
    pub name: String,
    /// Whether it has any births. The other emitters' particles are the same either way.
    pub enabled: bool,
    /// Births a second. Without it, 100, or 0 if there are bursts, a rate by distance or a parent.
    #[serde(skip)]
    pub rate: Option<f64>,
    /// A curve over time, or a parameter, that multiplies `rate`. In a file, the one key `rate` has both.
    #[serde(rename = "rate")]
    #[schemars(
        description = "Births a second. Without it, 100, or 0 if there are bursts, a rate by distance or a parent."
    )]
    pub rate_factor: Option<Value<f64>>,
    /// Births for each metre that the emitter travels.
    pub rate_by_distance: f64,
    /// Groups of particles that are born at one moment.
    pub bursts: Vec<Burst>,
    /// Seconds from the start of the simulation until its own births begin.
    pub start: f64,
    /// Seconds for which they go on. Without it, for ever.
    pub duration: Option<f64>,
    /// How many independent instances there are.
    pub copies: u32,
    /// Puts the copies on a centred grid, along each axis whose spacing is not zero.
    #[serde(with = "Xyz")]
    pub copy_spacing: Vec3,
    /// Turns each copy about the scene's Y axis by this many degrees more than the last.
    pub copy_turn: f32,
    /// Keeps only the latest this-many births of each copy. Without it, all that can be alive.
    pub capacity: Option<u64>,

    /// The centre of the shape.
    #[serde(with = "Xyz")]
    pub position: Vec3,
    /// Measures `position` from the camera. A box's particles wrap round it from side to side, so that they fill the view.
    pub follow: Option<Follow>,
    /// Places to pass through, instead of standing at `position`.
    pub path: Vec<Waypoint>,
    /// Whether the path starts again after its last waypoint.
    pub path_loop: bool,
    /// Whether the path curves through its waypoints.
    pub path_smooth: bool,
    /// How it speeds up and slows down along the path.
    #[schemars(extend("default" = "none"))]
    pub path_ease: Ease,
    /// Degrees about X, then Y, then Z.
    #[serde(with = "Xyz")]
    pub rotation: Vec3,
    /// Keeps the emitter turning about this axis, by the vector's length in degrees a second.
    #[serde(with = "Xyz")]
    pub turn: Vec3,
    /// The share of the emitter's velocity that a particle is born with.
    pub inherit_velocity: f32,
    /// Whether particles move with the emitter after birth.
    #[schemars(extend("default" = "world"))]
    pub space: Space,

    /// Where particles are born.
    #[schemars(extend("default" = { "type": "point" }))]
    pub shape: Shape,
    /// Which way they set off.
    #[schemars(extend("default" = "outward"))]
    pub direction: Direction,
    /// The half-angle in degrees, up to 180, of the cone around the direction.
    pub spread: f32,
    /// Metres a second at birth.
    #[schemars(extend("default" = 1))]
    pub speed: Value<f32>,
    /// Seconds from birth to death.
    #[schemars(extend("default" = 2))]
    pub lifetime: Value<f32>,
    /// How far a particle's centre stays from colliders.
    pub collision_radius: f32,
    /// Births from a particle when it dies.
    #[serde(deserialize_with = "OneOrSeveral::deserialize")]
    #[schemars(with = "OneOrSeveral<SubEmitter>")]
    pub on_death: Vec<SubEmitter>,
    /// Births from a particle when it hits a collider, but not while it rests or slides.
    #[serde(deserialize_with = "OneOrSeveral::deserialize")]
    #[schemars(with = "OneOrSeveral<SubEmitter>")]
    pub on_collision: Vec<SubEmitter>,
    /// Births from a particle all through its life.
    #[serde(deserialize_with = "OneOrSeveral::deserialize")]
    #[schemars(with = "OneOrSeveral<SubEmitter>")]
    pub while_alive: Vec<SubEmitter>,
    /// What the host can hear of its particles.
    #[serde(deserialize_with = "OneOrSeveral::deserialize")]
    #[schemars(with = "OneOrSeveral<EventKind>")]
    pub events: Vec<EventKind>,
    /// WGSL functions `birth`, `update` and `shade`, or the name of a .wgsl file that has them.
    pub wgsl: Option<Program>,
    /// Makes its particles steer by their neighbours.
    pub flock: Option<Flock>,
    /// Makes its particles a liquid.
    pub liquid: Option<Liquid>,
    /// How far its WGSL sees other particles, if it is neither a flock nor a liquid.
    pub neighbor_radius: Option<f32>,
    /// Particles feel those of every emitter in the same group. A liquid feels only liquids.
    pub group: String,

    /// A quad's edge, or the diameter of a mesh's bounding sphere.
    #[schemars(extend("default" = 0.1))]
    pub size: Value<f32>,
    /// Multiplies its size along each of its own axes.
    #[schemars(extend("default" = [1, 1, 1]))]
    pub scale: Value<Scale>,
    /// The point of it that is at its position, and that it turns about, in shares of its sides from the middle.
    #[serde(with = "XyOrXyz")]
    pub pivot: Vec3,
    /// The degrees that its spin starts from. Without it, any if it spins, or else 0.
    pub angle: Option<Value<f32>>,
    /// Degrees a second. Quads roll, and meshes turn about a random axis.
    #[schemars(extend("default" = 0))]
    pub spin: Value<f32>,
    /// The colour before lighting.
    #[schemars(extend("default" = "#fff"))]
    pub color: Value<Color>,
    /// Each particle takes one of these.
    #[serde(rename = "mesh", deserialize_with = "OneOrSeveral::deserialize")]
    #[schemars(with = "OneOrSeveral<MeshSource>")]
    #[schemars(extend("default" = "quad"))]
    pub meshes: Vec<MeshSource>,
    /// How likely each mesh is. Without it, all are equally so.
    pub mesh_weights: Vec<f32>,
    /// How a particle combines with what is behind it.
    #[schemars(extend("default" = "opaque"))]
    pub blend: Blend,
    /// For `distort`: how far it moves what is behind its edge, as a share of its size.
    pub distortion: f32,
    /// Whether its quads are projected onto what is opaque, within half of their size.
    pub decal: bool,
    /// Whether the scene's light falls on it. Without it, opaque meshes and six-way maps are lit, and nothing else is.
    pub shading: Option<Shading>,
    /// From 0, a mirror's highlight, to 1, matte.
    pub roughness: f32,
    /// From 0 to 1. A metal's highlights have its colour, and it has no other.
    pub metalness: f32,
    /// Adds this many times its colour, whatever the light.
    pub emission: f32,
    /// Makes each particle a point light.
    pub light: Option<ParticleLight>,
    /// Which way it faces. Without it, quads face the camera, a flock's meshes face ahead, and others tumble if they spin.
    pub orientation: Option<Orientation>,
    /// For an orientation that has one. Without it, +Y, or +Z for a mesh along its velocity.
    #[serde(deserialize_with = "Xyz::optional")]
    #[schemars(with = "Option<Xyz>")]
    pub axis: Option<Vec3>,
    /// Along the velocity: lengthens it by this many seconds of travel.
    pub stretch: f32,
    /// A picture for its quads or meshes: one that is built in, or a PNG, JPEG, WebP or TGA file.
    pub sprite: Option<Sprite>,
    /// Whether the sprite's colours are multiplied by its alpha already.
    pub premultiplied: bool,
    /// How the sprite is enlarged.
    #[schemars(extend("default" = "linear"))]
    pub filter: Filter,
    /// How many times its pictures repeat, across and down.
    #[serde(with = "Xy")]
    pub tiling: Vec2,
    /// How many pictures a second they move by, to the right and up.
    #[serde(with = "Xy")]
    pub scroll: Vec2,
    /// Plays the sprite as a sheet of frames.
    pub flipbook: Option<Flipbook>,
    /// Makes the flipbook's frames flow into each other.
    pub motion_vectors: Option<MotionVectors>,
    /// Tilts its surface for the light. Green is up, and it has the sprite's frames.
    pub normal_map: Option<Sprite>,
    /// Smoke as it looks when lit from each of six sides, in place of a sprite.
    pub six_way: Option<SixWay>,
    /// Eats it away over its life.
    pub dissolve: Option<Dissolve>,
    /// A glow where its surface turns away from the camera.
    pub rim: Option<Rim>,
    /// Pictures that its own `shade` reads as `textures.name`.
    pub textures: BTreeMap<String, Sprite>,
    /// Leaves out where a texture's alpha is below this. Without it, 0.5 if the particle is opaque, or else 0.
    pub cutout: Option<f32>,
    /// Fades a translucent particle over this many metres in front of anything opaque.
    pub softness: f32,
    /// Gives each pixel its share of a translucent quad, so that tiny ones do not shimmer. Without it, all but plain squares.
    pub antialias: Option<bool>,
    /// Sorts a translucent particle as if it were this many metres nearer to the camera.
    pub sort_bias: f32,
    /// A band behind each particle.
    pub trail: Option<Trail>,
    /// Draws one band through the particles, in place of each.
    pub ribbon: Option<Ribbon>,
    /// A shape on which the particles gather.
    pub target: Option<Target>,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            name: String::new(),
            enabled: true,
            rate: None,
            rate_factor: None,
            rate_by_distance: 0.0,
            bursts: Vec::new(),
            start: 0.0,
            duration: None,
            copies: 1,
            copy_spacing: Vec3::ZERO,
            copy_turn: 0.0,
            capacity: None,
            position: Vec3::ZERO,
            follow: None,
            path: Vec::new(),
            path_loop: false,
            path_smooth: false,
            path_ease: Ease::None,
            rotation: Vec3::ZERO,
            turn: Vec3::ZERO,
            inherit_velocity: 0.0,
            space: Space::World,
            shape: Shape::Point {},
            direction: Direction::Outward,
            spread: 0.0,
            speed: 1.0.into(),
            lifetime: 2.0.into(),
            collision_radius: 0.0,
            on_death: Vec::new(),
            on_collision: Vec::new(),
            while_alive: Vec::new(),
            events: Vec::new(),
            wgsl: None,
            flock: None,
            liquid: None,
            neighbor_radius: None,
            group: String::new(),
            size: 0.1.into(),
            scale: Scale(Vec3::ONE).into(),
            pivot: Vec3::ZERO,
            angle: None,
            spin: 0.0.into(),
            color: Color::WHITE.into(),
            meshes: vec![BuiltinMesh::Quad.into()],
            mesh_weights: Vec::new(),
            blend: Blend::Opaque,
            distortion: 0.1,
            decal: false,
            shading: None,
            roughness: 0.5,
            metalness: 0.0,
            emission: 0.0,
            light: None,
            orientation: None,
            axis: None,
            stretch: 0.0,
            sprite: None,
            premultiplied: false,
            filter: Filter::Linear,
            tiling: Vec2::ONE,
            scroll: Vec2::ZERO,
            flipbook: None,
            motion_vectors: None,
            normal_map: None,
            six_way: None,
            dissolve: None,
            rim: None,
            textures: BTreeMap::new(),
            cutout: None,
            softness: 0.0,
            antialias: None,
            sort_bias: 0.0,
            trail: None,
            ribbon: None,
            target: None,
        }
    }
}

impl<'de> Deserialize<'de> for Emitter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut emitter = Self::deserialize(deserializer)?;
        emitter.rate = emitter.rate_factor.as_mut().and_then(Value::take_constant);
        emitter.rate_factor = emitter.rate_factor.filter(Value::has_parts);
        Ok(emitter)
    }
}

impl Serialize for Emitter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut in_file = self.clone();
        if let Some(rate) = self.rate {
            in_file.rate_factor.get_or_insert_default().pick = Some(Pick::Constant(rate));
        }
        Self::serialize(&in_file, serializer)
    }
}

impl Emitter {
    /// Whether it can draw any mesh. Six-way light maps, ribbons and decals are only for the quad.
    pub fn takes_any_mesh(&self) -> bool {
        self.six_way.is_none() && self.ribbon.is_none() && !self.decal
    }

    /// Births a second before their factor, with the default filled in.
    pub(crate) fn births_per_second(&self, has_parent: bool) -> f64 {
        let has_other_births = has_parent || !self.bursts.is_empty() || self.rate_by_distance > 0.0;
        let usual = if has_other_births { 0.0 } else { 100.0 };
        self.rate.unwrap_or(if self.rate_factor.is_some() { 1.0 } else { usual })
    }

    /// Where its path has it, at this many seconds from `scene`'s time 0. `None` if it has no path.
    pub fn waypoint_at(&self, scene: &super::Scene, time: f64) -> Option<Waypoint> {
        self.own_path().at(scene.prewarm + time, scene.tempo(1))
    }

    pub(crate) fn own_path(&self) -> Path<'_> {
        Path { waypoints: &self.path, loops: self.path_loop, is_smooth: self.path_smooth, ease: self.path_ease }
    }

    /// Whether any value that its particles show follows the time or a parameter.
    pub(crate) fn has_directed_looks(&self) -> bool {
        let lights = self.light.iter().flat_map(|it| [&it.intensity, &it.radius]);
        let mut numbers = [&self.size, &self.spin].into_iter().chain(&self.angle).chain(lights);
        let mut colors = [&self.color].into_iter().chain(self.six_way.iter().map(|maps| &maps.glow));
        numbers.any(Value::is_directed) || colors.any(Value::is_directed) || self.scale.is_directed()
    }

    /// Whether a force or a collider with these `emitters` acts on it.
    pub(crate) fn is_among(&self, names: &Option<Vec<String>>) -> bool {
        names.as_ref().is_none_or(|names| names.contains(&self.name))
    }

    /// Its own, and its target's.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = &Shape> {
        [&self.shape].into_iter().chain(self.target.iter().map(|target| &target.shape))
    }

    pub(crate) fn moves(&self) -> bool {
        self.path.len() > 1 || self.turn != Vec3::ZERO
    }

    /// About where its first particles are born.
    pub(crate) fn birthplace(&self) -> Vec3 {
        let position = self.path.first().map_or(self.position, |waypoint| waypoint.position);
        position + super::rotation_from_degrees(self.rotation) * self.shape.origin()
    }

    /// The farthest from the origin that the [origin of its shape](Shape::origin) can come.
    pub(crate) fn farthest_reach(&self) -> f32 {
        let places = self.path.iter().map(|waypoint| waypoint.position).chain([self.position]);
        let corner_of_copies = self.copy_placement(0).1;
        places.map(Vec3::length).fold(0.0, f32::max) + corner_of_copies.length() + self.shape.origin().length()
    }

    pub(crate) fn is_lit(&self) -> bool {
        let is_usually_lit = (self.blend == Blend::Opaque && self.has_solid_meshes()) || self.six_way.is_some();
        self.shading.map_or(is_usually_lit, |shading| shading == Shading::Lit)
    }

    /// Whether its quads are lit as puffs of smoke, and not as surfaces.
    pub(crate) fn is_volume(&self) -> bool {
        let is_flat = matches!(self.orientation, Some(Orientation::Fixed | Orientation::Tumble | Orientation::Surface));
        let is_translucent = matches!(self.blend, Blend::Alpha | Blend::Add);
        self.is_lit() && self.has_quads() && is_translucent && !self.decal && (!is_flat || self.six_way.is_some())
    }

    pub(crate) fn follows_speed(&self) -> bool {
        let numbers = [&self.size].into_iter().chain(self.light.iter().flat_map(|it| [&it.intensity, &it.radius]));
        let colors = [&self.color].into_iter().chain(self.six_way.iter().map(|maps| &maps.glow));
        let mut curves = numbers.map(|it| it.by_speed.is_some()).chain(colors.map(|it| it.by_speed.is_some()));
        curves.any(|is_there| is_there) || self.scale.by_speed.is_some()
    }

    pub(crate) fn spins(&self) -> bool {
        self.spin.largest(|spin| spin.abs()) > 0.0
    }

    pub(crate) fn has_quads(&self) -> bool {
        self.meshes.iter().any(MeshSource::is_quad)
    }

    pub(crate) fn has_solid_meshes(&self) -> bool {
        !self.meshes.iter().all(MeshSource::is_quad)
    }

    /// How copy number `copy` is turned, and then moved, from where the emitter stands.
    pub(crate) fn copy_placement(&self, copy: u32) -> (Quat, Vec3) {
        let axes: Vec<usize> = (0..3).filter(|&axis| self.copy_spacing[axis] != 0.0).collect();
        let mut offset = Vec3::ZERO;
        let mut index = copy;
        let mut cells = self.copies;
        for (done, &axis) in axes.iter().enumerate() {
            let side = (f64::from(cells).powf(1.0 / (axes.len() - done) as f64) - 1e-9).ceil() as u32;
            offset[axis] = ((index % side) as f32 - (side - 1) as f32 / 2.0) * self.copy_spacing[axis];
            (index, cells) = (index / side, cells.div_ceil(side));
        }
        let turn = Quat::from_rotation_y((f64::from(self.copy_turn) * f64::from(copy) % 360.0).to_radians() as f32);
        (turn, turn * offset)
    }
}

/// Particles that are all born at one moment, once or again and again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Burst {
    /// Seconds from the emitter's start.
    pub time: f64,
    /// How many particles.
    pub count: u64,
    /// Seconds until it fires again. Without it, it fires once.
    pub every: Option<f64>,
    /// With `every`, how often it fires in all. Without it, for ever.
    pub times: Option<u32>,
}

impl Default for Burst {
    fn default() -> Self {
        Self { time: 0.0, count: 100, every: None, times: None }
    }
}
