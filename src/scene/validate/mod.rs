//! Finds values that make no sense, in scenes from files and from code alike.

mod checks;
mod details;
mod direction;
mod emitter;
mod light;
mod neighbors;

use std::collections::HashSet;

use glam::Vec3;

pub(super) use self::checks::at_most;
use self::checks::*;
use super::{Collider, ForceKind, Scene, Solid, distinct_meshes, limits, lineage::Lineage};
use crate::error::problem::{KeyPath, Problem, no_emitter_named};

impl Scene {
    /// Returns the first value that makes no sense or passes one of the [`limits`].
    pub fn validate(&self) -> Result<(), Box<Problem>> {
        number(KeyPath::of("step_rate"), self.step_rate, 1.0..=limits::STEP_RATE)?;
        number(KeyPath::of("prewarm"), self.prewarm, 0.0..=limits::PREWARM)?;
        color(KeyPath::of("background"), &self.background)?;

        self.validate_camera()?;
        light::light(self)?;
        number(KeyPath::of("post").key("bloom"), self.post.bloom, 0.0..=1.0)?;
        number(KeyPath::of("post").key("exposure"), self.post.exposure, 0.0..=limits::BRIGHTNESS)?;

        require(KeyPath::of("post").key("msaa"), matches!(self.post.msaa, 1 | 4), "must be 1 or 4")?;

        let mut copies = 0;
        for (index, each) in self.emitters.iter().enumerate() {
            let at = KeyPath::of("emitter").index(index);
            copies += u64::from(each.copies);
            at_most(at.key("copies"), copies as usize, limits::EMITTERS as usize, "emitters, counting copies")?;
            emitter::emitter(index, each)?;
        }
        self.validate_materials_and_meshes()?;
        Lineage::new(self)?;

        let names = self.emitters.iter().map(|emitter| emitter.name.as_str()).collect();
        at_most(KeyPath::of("force"), self.forces.len(), limits::FORCES, "forces")?;
        for (index, each) in self.forces.iter().enumerate() {
            let at = KeyPath::of("force").index(index);
            known_emitters(&at, &each.emitters, &names).and(force(&at, &each.kind))?;
        }
        at_most(KeyPath::of("collider"), self.colliders.len(), limits::COLLIDERS, "colliders")?;
        let mut baked = HashSet::new();
        let mut cells = 0;
        for (index, each) in self.colliders.iter().enumerate() {
            let at = KeyPath::of("collider").index(index);
            known_emitters(&at, &each.emitters, &names).and(collider(&at, each))?;
            if let Solid::Mesh { mesh, resolution, .. } = &each.solid
                && baked.insert((mesh, resolution))
            {
                cells += resolution.pow(3) as usize;
                at_most(at.key("resolution"), cells, limits::COLLIDER_CELLS, "cells in all mesh colliders")?;
            }
        }
        self.validate_programs()?;
        direction::parameters(self)?;
        direction::animations(self)?;
        neighbors::neighbors(self)?;
        direction::looping(self)
    }

    fn validate_camera(&self) -> Checked {
        let looks_somewhere = |at: &KeyPath, position: Vec3, target: Vec3| {
            vector(at.key("position"), position, ANY)?;
            vector(at.key("target"), target, ANY)?;
            require(
                at.key("target"),
                (target - position).try_normalize().is_some(),
                "must differ from the camera's position",
            )
        };
        let at = KeyPath::of("camera");
        looks_somewhere(&at, self.camera.position, self.camera.target)?;
        number(at.key("fov"), self.camera.fov, 0.001..=179.0)?;
        number(at.key("near"), self.camera.near, POSITIVE)?;
        optional(at.key("orthographic"), self.camera.orthographic, POSITIVE)?;
        number(at.key("shutter"), self.camera.shutter, 0.0..=360.0)?;
        number(at.key("aperture"), self.camera.aperture, NOT_NEGATIVE)?;
        optional(at.key("focus"), self.camera.focus, POSITIVE)?;
        let waypoints = self.camera_waypoints();
        for (index, waypoint) in waypoints.iter().enumerate() {
            looks_somewhere(&at.key("path").index(index), waypoint.position, waypoint.rotation)?;
        }
        path(&at, self.camera_path.through(&waypoints))
    }

    fn validate_materials_and_meshes(&self) -> Checked {
        let mut materials = HashSet::new();
        for (index, emitter) in self.emitters.iter().enumerate() {
            materials.insert(emitter.material());
            materials.extend(emitter.trail_material());
            let at = KeyPath::of("emitter").index(index);
            at_most(at, materials.len(), limits::LOOKS, "different combinations of sprite and material")?;
        }
        let at = KeyPath::of("emitter");
        at_most(at.clone(), self.meshes().len(), limits::MESHES, "different meshes")?;
        let scenery = self.colliders.iter().filter(|collider| collider.color.is_some()).count();
        let drawn = distinct_meshes(self.emitters.iter()).len() + scenery;
        at_most(at, drawn, limits::MESHES, "different meshes, counting trails and coloured colliders")
    }

    fn validate_programs(&self) -> Checked {
        let at = KeyPath::of("parameters");
        at_most(at.clone(), self.parameters.len(), limits::PARAMETERS, "parameters")?;
        for (name, value) in &self.parameters {
            identifier(at.key(name), name)?;
            value.parts().2.to_array().into_iter().try_for_each(|each| number(at.key(name), each, ANY))?;
        }
        let mut seen = HashSet::new();
        for (index, emitter) in self.emitters.iter().enumerate() {
            let textures: Vec<String> = emitter.textures.keys().cloned().collect();
            let Some(program) = emitter.wgsl.as_ref().filter(|&it| seen.insert((it, textures.clone()))) else {
                continue;
            };
            let at = KeyPath::of("emitter").index(index).key("wgsl");
            at_most(at.clone(), seen.len(), limits::PROGRAMS, "different programs")?;
            if let Err((location, message)) = program.module(&self.parameters, &textures) {
                return Err(Box::new(Problem { location: Some(location), ..Problem::new(at, message) }));
            }
        }
        Ok(())
    }
}

fn known_emitters(at: &KeyPath, listed: &Option<Vec<String>>, names: &HashSet<&str>) -> Checked {
    let unknown = listed.iter().flatten().enumerate().find(|(_, name)| !names.contains(name.as_str()));
    unknown.map_or(Ok(()), |(index, name)| {
        fail(at.key("emitters").index(index), &no_emitter_named(name, names.iter().copied()))
    })
}

fn force(at: &KeyPath, force: &ForceKind) -> Checked {
    let fading = |position, strength: f32, radius: f32, falloff: f32| {
        vector(at.key("position"), position, ANY)?;
        number(at.key("strength"), strength, ANY)?;
        number(at.key("radius"), radius, 0.001f32.into()..=limits::MAGNITUDE)?;
        number(at.key("falloff"), falloff, 0.0..=4.0)
    };
    match force {
        ForceKind::Gravity(gravity) => vector(at.key("acceleration"), gravity.acceleration, ANY),
        ForceKind::Drag(drag) => number(at.key("coefficient"), drag.coefficient, NOT_NEGATIVE),
        ForceKind::HostWind(wind) => number(at.key("coefficient"), wind.coefficient, NOT_NEGATIVE),
        ForceKind::Wind(wind) => {
            vector(at.key("velocity"), wind.velocity, ANY)?;
            number(at.key("coefficient"), wind.coefficient, NOT_NEGATIVE)
        }
        ForceKind::Attractor(it) => fading(it.position, it.strength, it.radius, it.falloff),
        ForceKind::Vortex(it) => {
            direction(at.key("axis"), it.axis)?;
            number(at.key("pull"), it.pull, ANY)?;
            number(at.key("lift"), it.lift, ANY)?;
            fading(it.position, it.strength, it.radius, it.falloff)
        }
        ForceKind::CurlNoise(noise) => {
            number(at.key("strength"), noise.strength, ANY)?;
            number(at.key("scale"), noise.scale, POSITIVE)?;
            vector(at.key("drift"), noise.drift, ANY)
        }
        ForceKind::VectorField(field) => {
            is_read(at.key("file"), field.grid.unread_file())?;
            number(at.key("strength"), field.strength, ANY)?;
            vector(at.key("position"), field.position, ANY)?;
            vector(at.key("rotation"), field.rotation, ANY)?;
            number(at.key("scale"), field.scale, POSITIVE)?;
            optional(at.key("follow"), field.follow, POSITIVE)
        }
    }
}

fn medium(at: &KeyPath, surface: &super::Surface) -> Checked {
    optional(at.key("ior"), surface.ior, 1.0..=4.0)?;
    color(at.key("color"), &surface.color)?;
    number(at.key("roughness"), surface.roughness, 0.0..=1.0)?;
    number(at.key("turbidity"), surface.turbidity, NOT_NEGATIVE)
}

fn collider(at: &KeyPath, collider: &Collider) -> Checked {
    number(at.key("restitution"), collider.restitution, 0.0..=1.0)?;
    number(at.key("friction"), collider.friction, NOT_NEGATIVE)?;
    collider.color.iter().try_for_each(|given| color(at.key("color"), given))?;
    collider.surface.iter().try_for_each(|given| medium(&at.key("surface"), given))?;
    let has_one_look = collider.color.is_none() || collider.surface.is_none();
    require(at.key("color"), has_one_look, "is not for glass; give `surface.color`")?;
    number(at.key("roughness"), collider.roughness, 0.0..=1.0)?;
    number(at.key("metalness"), collider.metalness, 0.0..=1.0)?;
    number(at.key("emission"), collider.emission, 0.0..=limits::BRIGHTNESS)?;
    let any = |key, given| vector(at.key(key), given, ANY);
    match collider.solid {
        Solid::Plane { point, normal } => any("point", point).and(direction(at.key("normal"), normal)),
        Solid::Sphere { center, radius, .. } => any("center", center).and(number(at.key("radius"), radius, POSITIVE)),
        Solid::Box { center, size, rotation, .. } => {
            any("center", center).and(vector(at.key("size"), size, NOT_NEGATIVE)).and(any("rotation", rotation))
        }
        Solid::Capsule { start, end, radius, .. } => {
            any("start", start).and(any("end", end)).and(number(at.key("radius"), radius, POSITIVE))
        }
        Solid::Host {} => {
            require(at.key("color"), collider.color.is_none(), "is not for the host's solids, which the host draws")?;
            require(at.clone(), collider.animation.is_still(), "the host decides when and where its solids are")
        }
        Solid::Depth { thickness } => {
            require(at.key("color"), collider.color.is_none(), "is not for a depth buffer, which the host draws")?;
            number(at.key("thickness"), thickness, POSITIVE)
        }
        Solid::Mesh { ref mesh, position, rotation, size, resolution } => {
            has_faces(at.key("mesh"), mesh).and(mesh_size(at, mesh, size))?;
            number(at.key("resolution"), resolution, 4.0..=limits::RESOLUTION.into())?;
            any("position", position).and(any("rotation", rotation))
        }
    }
}
