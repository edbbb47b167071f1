//! Rewrites a scene into the one that runs: with its foam and scenery as emitters, and with defaults spelt out.

use super::{foam::add_foam, scenery::Scenery};
use crate::{
    assets::mesh::BuiltinMesh,
    scene::{Blend, Emitter, MeshSource, Orientation, Scene, Shading, Trail, path::Tempo},
};

/// In spacings, as in `shaders/render/surfaces/medium.wgsl`.
pub(crate) const DROP_WIDTH: f32 = 1.5;

pub(super) fn as_run(authored: &Scene, scenery: &Scenery) -> Scene {
    let mut scene = authored.clone();
    scene.forces.retain(|force| force.animation.enabled);
    scene.colliders.retain(|collider| collider.animation.enabled);
    add_foam(&mut scene, authored);
    for emitter in &mut scene.emitters {
        shape_drops(emitter);
        emitter.orientation = emitter.orientation.or(usual_orientation(emitter));
        map_meshes(emitter);
        if emitter.follow.is_some() {
            (emitter.path, emitter.path_loop) = authored.path_beside_camera(emitter.position);
            (emitter.path_smooth, emitter.path_ease) = Default::default();
        }
        if emitter.ribbon.is_some() {
            emitter.trail = Some(Trail::for_a_ribbon(emitter.sprite.clone(), authored.step_rate));
        }
        if let Some(trail) = &mut emitter.trail {
            fit_to_loop(trail, authored.tempo(1));
        }
        if emitter.decal && emitter.blend == Blend::Opaque {
            emitter.blend = Blend::Alpha;
        }
    }
    scene.emitters.extend(scenery.emitters(authored));
    scene
}

/// The particles under a liquid's surface are balls. They cast its shadow if it is opaque, and stand in for it where a
/// view cannot refract.
fn shape_drops(emitter: &mut Emitter) {
    let spacing = emitter.liquid_spacing();
    let (Some(liquid), Some(metres)) = (&mut emitter.liquid, spacing) else { return };
    let Some(surface) = liquid.surface else { return };
    liquid.spacing = spacing;
    emitter.size = (DROP_WIDTH * metres).into();
    emitter.meshes = vec![BuiltinMesh::Sphere.into()];
    emitter.mesh_weights = Default::default();
    emitter.sprite = None;
    emitter.roughness = surface.roughness;
    emitter.shading = Some(Shading::Lit);
}

/// Its points must fall on the same steps of each loop.
fn fit_to_loop(trail: &mut Trail, tempo: Tempo) {
    while !tempo.loop_steps.is_multiple_of(trail.points(tempo.step_rate).0) {
        trail.segments += 1;
    }
}

/// A sprite takes the place of a mesh's own textures.
fn map_meshes(emitter: &mut Emitter) {
    if !emitter.maps_its_meshes() {
        return;
    }
    let replaces_textures = emitter.sprite.is_some() && !emitter.has_quads();
    for source in emitter.meshes.iter_mut().filter(|source| !source.is_quad()) {
        let mesh = source.mesh();
        if !mesh.wears_sprite() && (replaces_textures || mesh.textures.is_empty()) {
            *source = MeshSource::Custom(mesh.for_a_sprite());
        }
    }
}

fn usual_orientation(emitter: &Emitter) -> Option<Orientation> {
    if emitter.flock.is_some() && emitter.has_solid_meshes() {
        return Some(Orientation::Velocity);
    }
    if emitter.decal {
        return Some(Orientation::Surface);
    }
    let band = emitter.meshes.iter().find_map(|source| source.mesh().band.clone())?;
    Some(if band.is_upright() { Orientation::Fixed } else { Orientation::Camera })
}
